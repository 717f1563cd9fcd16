"""Times Layerscope beside ONNX Runtime and OpenVINO on the same weights, and prints a Markdown table."""

import argparse
import itertools
import statistics
import tempfile
import time
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from tests.benchmarks.engines import Case, Timer, layerscope_timer, onnx_runtime_timer, openvino_timer
from tests.support.python.command_line import layerscope
from tests.support.python.hub_models import add_model_arguments
from tests.support.python.markdown import print_header, print_row

# An engine's idle threads spin for a while, which would slow the next engine.
PAUSE_SECONDS = 0.2


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run check benchmark", description=__doc__)
    add_model_arguments(parser)
    parser.add_argument("--precisions", nargs="+", choices=["fp32", "int8"], default=["fp32", "int8"])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=5, help="turns that each engine gets")
    parser.add_argument("--runs", type=int, default=30, help="timed runs in each turn")
    return parser.parse_args()


def interleave(timers: Sequence[Timer], rounds: int, runs: int) -> list[float]:
    """Each timer's median over the rounds. Taking turns spreads the machine's drift over all of them."""
    medians: list[list[float]] = [[] for _ in timers]
    for _ in range(rounds):
        for timer, results in zip(timers, medians, strict=True):
            time.sleep(PAUSE_SECONDS)
            results.append(timer(runs))
    return [statistics.median(results) for results in medians]


def measure(case: Case, arguments: argparse.Namespace) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:
        timers = [
            layerscope_timer(case, Path(scratch)),
            onnx_runtime_timer(case, arguments.cache),
            openvino_timer(case, arguments.cache),
        ]
        return interleave(timers, arguments.rounds, arguments.runs)


def print_conditions(arguments: argparse.Namespace) -> None:
    machine = layerscope("profile", arguments.models[0], "--runs", 1, "--no-error")["machine"]
    print(
        f"{machine['processor']} ({machine['instruction_set']}); ONNX Runtime {version('onnxruntime')}, "
        f"OpenVINO {version('openvino')}. Batch 1; median ms of {arguments.rounds} interleaved rounds of "
        f"{arguments.runs} runs. A ratio is the peer's time ÷ ours.\n"
    )


def main() -> None:
    arguments = parse_arguments()
    print_conditions(arguments)
    print_header("Model", "Precision", "Threads", "Layerscope", "ONNX Runtime", "OpenVINO", "ORT ratio", "OV ratio")
    for case in itertools.starmap(Case, itertools.product(arguments.models, arguments.precisions, arguments.threads)):
        ours, *peers = measure(case, arguments)
        figures = [ours, *peers, *(peer / ours for peer in peers)]
        print_row(f"`{case.hub_name}`", case.precision, case.threads, *(f"{figure:.2f}" for figure in figures))


if __name__ == "__main__":
    main()
