"""Checks fp32 outputs against ONNX Runtime and, on a labelled folder, what int8 costs. Fails on any miss."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from tests.support.python.command_line import Array, RefusalError, layerscope, run_arrays
from tests.support.python.hub_models import HUB_MODELS, add_cache_argument, exported
from tests.support.python.markdown import print_header, print_row
from tests.support.python.onnx_runtime import is_plain_fp32, open_session, seeded_inputs

RELATIVE_TOLERANCE = 1e-4
INT8_TOLERANCE_POINTS = 2.0


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run check accuracy", description=__doc__)
    parser.add_argument("--models", nargs="*", default=HUB_MODELS, metavar="NAME", help="hub names (default: five)")
    add_cache_argument(parser)
    parser.add_argument("--onnx", type=Path, metavar="FOLDER", help="more .onnx files to compare")
    parser.add_argument("--images", type=Path, metavar="FOLDER", help="ImageNet pictures, a sub-folder for each class")
    parser.add_argument("--calibration", type=Path, metavar="FOLDER", help="other pictures, for the int8 ranges")
    arguments = parser.parse_args()
    if arguments.onnx and not any(arguments.onnx.glob("*.onnx")):
        parser.error(f"{arguments.onnx} holds no .onnx file")
    return arguments


def relative_error(expected: Sequence[Array], actual: Sequence[Array]) -> float:
    """The largest difference in any output, as a share of that output's largest magnitude."""
    if [array.shape for array in expected] != [array.shape for array in actual]:
        return float("inf")
    errors = [
        np.abs(want.astype(np.float64) - got).max() / (float(np.abs(want).max()) or 1.0)
        for want, got in zip(expected, actual, strict=True)
    ]
    return float(np.max(errors))


def verdict(passed: bool) -> str:
    return "ok" if passed else "**FAILED**"


def compare_outputs(title: str, model: str | Path, oracle: Path) -> bool:
    inputs = seeded_inputs(oracle)
    expected = open_session(oracle).run(None, inputs)
    try:
        # A hub model names its one input differently from its export.
        actual = run_arrays(model, inputs if model == oracle else {"": next(iter(inputs.values()))})
    except RefusalError as refusal:
        print_row(title, " ".join(str(refusal).split()), verdict(False))
        return False
    error = relative_error(expected, actual)
    passed = error <= RELATIVE_TOLERANCE
    print_row(title, f"{error:.1e}", verdict(passed))
    return passed


def check_outputs(arguments: argparse.Namespace) -> Iterator[bool]:
    print_header("Model", "Relative error against ONNX Runtime", "Result")
    for name in arguments.models:
        export = exported(name, arguments.cache)
        yield compare_outputs(f"`{name}`", name, export)
        yield compare_outputs(f"`{name}` as ONNX", export, export)
    for path in sorted(arguments.onnx.glob("*.onnx")) if arguments.onnx else []:
        if is_plain_fp32(path):
            yield compare_outputs(f"`{path.name}`", path, path)
        else:
            print_row(f"`{path.name}`", "not plain fp32", "skipped")


def check_int8(arguments: argparse.Namespace) -> Iterator[bool]:
    print()
    print_header("Model", "Images", "fp32 top-1 %", "int8 top-1 %", "Agreement %", "Result")
    calibration = ["--calibration", arguments.calibration] if arguments.calibration else []
    for name in arguments.models:
        scores = layerscope("evaluate", name, arguments.images, "--precision", "int8", *calibration)
        passed = scores["baseline_top1"] - scores["top1"] <= INT8_TOLERANCE_POINTS
        figures = (f"{scores[key]:.2f}" for key in ("baseline_top1", "top1", "agreement"))
        print_row(f"`{name}`", scores["images"], *figures, verdict(passed))
        yield passed


def main() -> None:
    arguments = parse_arguments()
    results = list(check_outputs(arguments))
    if arguments.images:
        results += check_int8(arguments)
    if not results:
        sys.exit("Nothing was checked")
    if not all(results):
        sys.exit(f"{results.count(False)} of {len(results)} checks failed")


if __name__ == "__main__":
    main()
