"""Engines in processes of their own, which take turns. One that waits is stopped, so its idle threads cannot spin."""

import os
import signal
import statistics
import subprocess
import time
from collections.abc import Hashable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

WARM_UP_SHARE = 0.25
FEWEST_RUNS = 3

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Turns:
    rounds: int
    seconds: float


@dataclass(frozen=True)
class Measurement:
    median_ms: float  # of the fastest round, since whatever else the machine does only ever adds time
    mean_ms: float
    opening_seconds: float  # from the start of the process to the end of its first run
    peak_bytes: int  # resident, less what a Python interpreter held before the engine was imported


def memory_bytes(process: int | str, field: str) -> int:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(f"{field}:"))


class Worker:
    def __init__(self, command: Sequence[object]) -> None:
        start = time.perf_counter()
        self._command = [str(word) for word in command]
        # NumPy's own threads would spin beside the engine's.
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, text=True, env=environment)
        self._foreign_bytes = int(self._answer())
        self._opening_seconds = time.perf_counter() - start
        self._rounds: list[list[float]] = []
        self._process.send_signal(signal.SIGSTOP)

    def take_turn(self, seconds: float) -> None:
        self._process.send_signal(signal.SIGCONT)
        self._time_runs(seconds * WARM_UP_SHARE, 1)
        self._rounds.append(self._time_runs(seconds, FEWEST_RUNS))
        self._process.send_signal(signal.SIGSTOP)

    def measurement(self) -> Measurement:
        return Measurement(
            min(map(statistics.median, self._rounds)),
            statistics.mean(map(statistics.mean, self._rounds)),
            self._opening_seconds,
            memory_bytes(self._process.pid, "VmHWM") - self._foreign_bytes,
        )

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def _time_runs(self, seconds: float, fewest: int) -> list[float]:
        print(seconds, fewest, file=self._process.stdin, flush=True)
        return [float(word) for word in self._answer().split()]

    def _answer(self) -> str:
        assert self._process.stdout is not None
        line: str = self._process.stdout.readline()
        if not line:
            raise subprocess.CalledProcessError(self._process.wait(), self._command)
        return line


def interleave(commands: Mapping[Key, Sequence[object]], turns: Turns) -> dict[Key, Measurement]:
    """Taking turns spreads the machine's drift over all the workers."""
    with ExitStack() as stack:
        workers: dict[Key, Worker] = {}
        for key, command in commands.items():
            workers[key] = Worker(command)
            stack.callback(workers[key].close)
        for _ in range(turns.rounds):
            for worker in workers.values():
                worker.take_turn(turns.seconds)
        return {key: worker.measurement() for key, worker in workers.items()}
