"""What users feel beside the latency: the first result, preprocessing, and a core that something else is using."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tests.benchmarks.engines import OURS, Engines, Entrant
from tests.benchmarks.networks import HubNetwork, Network
from tests.benchmarks.workers import Turns, interleave
from tests.support.python.command_line import BUILD, layerscope
from tests.support.python.markdown import print_table

PHOTO = BUILD / "share" / "layerscope" / "samples" / "photos" / "2-cat.jpg"
PRECISIONS = ["fp32", "int8"]


def print_first_result(networks: Sequence[Network], turns: Turns) -> None:
    def seconds(network: HubNetwork) -> float:
        start = time.perf_counter()
        layerscope("classify", network.hub_name, PHOTO)
        return time.perf_counter() - start

    rows = [
        [network.name, f"{statistics.median(seconds(network) for _ in range(turns.rounds)):.2f}"]
        for network in networks
        if isinstance(network, HubNetwork)
    ]
    print_table("`layerscope-cli classify` of one picture, from start to exit", ["Network", "Seconds"], rows)


def print_preprocessing(turns: Turns) -> None:
    results = interleave({"1920×1080 to 224×224, bicubic": [BUILD / "bin" / "benchmark_preprocessing"]}, turns)
    rows = [[frame, f"{result.median_ms:.2f}"] for frame, result in results.items()]
    print_table("Preprocessing, on one thread", ["Frame", "Median ms"], rows)


@contextmanager
def _two_cores_of_which_one_is_busy() -> Iterator[None]:
    cores = sorted(os.sched_getaffinity(0))
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as competitor:
        try:
            os.sched_setaffinity(competitor.pid, cores[:1])
            os.sched_setaffinity(0, cores[:2])
            yield
        finally:
            os.sched_setaffinity(0, cores)
            competitor.kill()


def print_busy_core(engines: Engines, networks: Sequence[Network], turns: Turns) -> None:
    rows = []
    for network in networks:
        cases = [(precision, threads) for precision in PRECISIONS for threads in (1, 2)]
        commands = {case: engines.command(network, Entrant(OURS, case[0]), case[1]) for case in cases}
        with _two_cores_of_which_one_is_busy():
            results = interleave(commands, turns)
        for precision in PRECISIONS:
            one, two = results[precision, 1], results[precision, 2]
            figures = (one.mean_ms, two.mean_ms / one.mean_ms)
            rows.append([network.name, precision, *(f"{figure:.2f}" for figure in figures)])
    titles = ["Network", "Precision", "One thread, mean ms", "Two ÷ one, means"]
    print_table("On two cores, one of which another process keeps busy", titles, rows)
