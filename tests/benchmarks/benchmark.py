"""Times Layerscope beside ONNX Runtime, OpenVINO and ncnn on the same weights, and prints Markdown tables."""

import argparse
import itertools
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from tests.benchmarks import comparison, responsiveness
from tests.benchmarks.engines import Engines
from tests.benchmarks.networks import CLASSIFIERS, STACK, Network
from tests.benchmarks.workers import Turns, interleave
from tests.support.python.command_line import BUILD, layerscope
from tests.support.python.hub_models import add_cache_argument

NETWORKS = {network.name: network for network in [*CLASSIFIERS, STACK]}
PRECISIONS = ["fp32", "bf16", "fx16", "int8", "w4a6", "w4a4", "w2a2", "binary"]
PARTS = ["peers", "first-result", "preprocessing", "busy-core"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run check benchmark", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    parser.add_argument("--precisions", nargs="+", default=PRECISIONS, help="ours; `tuned` is what `tune` finds")
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--isa", choices=["avx2"], default="", help="holds every engine to it")
    parser.add_argument("--rounds", type=int, default=7, help="turns that each engine gets")
    parser.add_argument("--seconds", type=float, default=0.05, help="timed in each turn")
    parser.add_argument("--calibration", type=Path, metavar="PATH", help="pictures for the recipes that are not saved")
    parser.add_argument("--recipes", type=Path, default=BUILD / "checks" / "recipes", help="where ours are saved")
    add_cache_argument(parser)
    return parser.parse_args()


def print_conditions(engines: Engines, turns: Turns) -> None:
    machine = layerscope("profile", "digits", "--runs", 1)["machine"]
    print(
        f"{machine['processor']} ({engines.isa or machine['instruction_set']}); ONNX Runtime {version('onnxruntime')}, "
        f"OpenVINO {version('openvino')}, ncnn {version('ncnn')}. Batch 1; the least median of {turns.rounds} "
        f"interleaved turns of {turns.seconds} s."
    )


def compare_with_peers(
    engines: Engines, networks: Sequence[Network], precisions: Sequence[str], threads: Sequence[int], turns: Turns
) -> None:
    has_bf16 = engines.has_bf16()
    # Making every file comes first, so that no timing follows heavy work.
    commands = {
        (network, count): {
            entrant: engines.command(network, entrant, count)
            for entrant in comparison.entrants(network, precisions, has_bf16)
        }
        for network, count in itertools.product(networks, threads)
    }
    heats = []
    for (network, count), workers in commands.items():
        print(f"Timing {network.name}, threads: {count}", file=sys.stderr)
        heats.append(comparison.Heat(network, count, interleave(workers, turns)))
    comparison.print_times(heats)
    comparison.print_ratios(heats, precisions, has_bf16)
    comparison.print_stack(heats)
    comparison.print_ladder(heats, precisions)
    comparison.print_memory(heats)


def main() -> None:
    arguments = parse_arguments()
    engines = Engines(arguments.cache, arguments.recipes, arguments.calibration, arguments.isa)
    networks = [NETWORKS[name] for name in arguments.networks]
    turns = Turns(arguments.rounds, arguments.seconds)
    print_conditions(engines, turns)
    if "peers" in arguments.parts:
        compare_with_peers(engines, networks, arguments.precisions, arguments.threads, turns)
    if "first-result" in arguments.parts:
        responsiveness.print_first_result(networks, turns)
    if "preprocessing" in arguments.parts:
        responsiveness.print_preprocessing(turns)
    if "busy-core" in arguments.parts:
        responsiveness.print_busy_core(engines, [network for network in networks if network != STACK], turns)


if __name__ == "__main__":
    main()
