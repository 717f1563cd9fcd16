"""Times each layer kind but convolution and dense down the precision ladder, beside ONNX Runtime and OpenVINO."""

import argparse
import itertools
import sys
from collections.abc import Sequence
from pathlib import Path

from tests.benchmarks.comparison import LADDER, LADDER_NOISE
from tests.benchmarks.engines import OURS, Entrant
from tests.benchmarks.layer_cases import LayerCase, layer_cases
from tests.benchmarks.peer_files import dynamically_quantised_for_onnx_runtime, quantised_for_openvino
from tests.benchmarks.workers import Turns, interleave
from tests.support.python.command_line import BUILD
from tests.support.python.hub_models import add_cache_argument, cached
from tests.support.python.markdown import print_header, print_row

PEERS = ["ONNX Runtime", "OpenVINO"]
EMPTY_CALL = LayerCase("empty call", "Relu", [(1,)])

Microseconds = dict[Entrant, float]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run check layers", description=__doc__)
    parser.add_argument("--kinds", nargs="+", default=[""], help="parts of their names, such as pool or lstm")
    parser.add_argument("--precisions", nargs="+", default=[*LADDER, "bf16"])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--isa", choices=["avx2"], default="", help="holds every engine to it")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--rounds", type=int, default=3, help="turns that each engine gets")
    parser.add_argument("--seconds", type=float, default=0.03, help="timed in each turn")
    add_cache_argument(parser)
    return parser.parse_args()


def peer_file(alone: Path, entrant: Entrant) -> Path:
    if entrant.precision == "fp32":
        return alone
    quantise = quantised_for_openvino if entrant.engine == "OpenVINO" else dynamically_quantised_for_onnx_runtime
    return quantise(alone)


def peers_for(case: LayerCase, arguments: argparse.Namespace) -> list[Entrant]:
    if arguments.no_peers or case.is_conversion:
        return []
    precisions = ["fp32", "int8"] if case.is_recurrent else ["fp32"]
    return [Entrant(peer, precision) for precision in precisions for peer in PEERS]


def measure(case: LayerCase, precisions: Sequence[str], threads: int, arguments: argparse.Namespace) -> Microseconds:
    folder = arguments.cache / "layers" / f"{case.kind} {case.size}".replace("/", " ")
    alone = cached(folder / "alone.onnx", case.write_alone)
    ours = alone if case.is_recurrent else cached(folder / "between.onnx", case.write_with_neighbours)
    worker = BUILD / "bin" / "benchmark_layer_worker"
    commands: dict[Entrant, list[object]] = {
        Entrant(OURS, precision): [worker, ours, precision, threads, arguments.isa, *case.counted]
        for precision in precisions
    }
    for peer in peers_for(case, arguments):
        program = [sys.executable, "-P", "-m", "tests.benchmarks.peer_worker", peer.engine]
        commands[peer] = [*program, peer_file(alone, peer), peer.precision, threads, arguments.isa, *case.inputs[0]]
    results = interleave(commands, Turns(arguments.rounds, arguments.seconds))
    return {entrant: result.median_ms * 1000 for entrant, result in results.items()}


def our_cells(times: Microseconds, precisions: Sequence[str]) -> list[str]:
    rungs = [precision for precision in LADDER if precision in precisions]
    slower = {
        narrower
        for wider, narrower in itertools.pairwise(rungs)
        if times[Entrant(OURS, narrower)] > times[Entrant(OURS, wider)] * LADDER_NOISE
    }
    figures = {precision: f"{times[Entrant(OURS, precision)]:.1f}" for precision in precisions}
    return [f"**{figure}**" if precision in slower else figure for precision, figure in figures.items()]


def peer_cells(times: Microseconds, empty_calls: Microseconds, precision: str) -> list[str]:
    """The fastest peer's time at this or a wider precision, less its empty call, and that ÷ ours."""
    ours = times.get(Entrant(OURS, precision))
    if ours is None or Entrant(PEERS[0], precision) not in times:
        return ["", ""]
    best, peer = min(
        (times[entrant] - empty_calls[Entrant(entrant.engine, "fp32")], entrant)
        for entrant in times
        if entrant.engine != OURS and entrant.precision in ("fp32", precision)
    )
    return [f"{best:.1f} ({peer.engine}, {peer.precision})", f"{best / ours:.2f}"]


def main() -> None:
    arguments = parse_arguments()
    cases = [case for case in layer_cases() if any(part in case.kind for part in arguments.kinds)]
    for threads in arguments.threads:
        empty_calls = measure(EMPTY_CALL, [], threads, arguments)
        print(f"\n### Median µs, threads: {threads}; bold where a step down the ladder loses over 3%\n")
        print_header("Layer", "Input", *arguments.precisions, "Peer, fp32", "÷ ours", "Peer, int8", "÷ ours")
        for case in cases:
            times = measure(case, arguments.precisions, threads, arguments)
            against = [cell for precision in ("fp32", "int8") for cell in peer_cells(times, empty_calls, precision)]
            print_row(case.kind, case.size, *our_cells(times, arguments.precisions), *against)


if __name__ == "__main__":
    main()
