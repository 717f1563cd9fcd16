"""Runs ONNX files of many kinds beside ONNX Runtime, as they are and at each precision, and exports them again."""

import argparse
import json
import random
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx

from tests.checks.onnx_files.oracle import is_qonnx, readings_of, run_qonnx, sqnr_db
from tests.support.python.command_line import BUILD, Array, RefusalError, layerscope, run_arrays
from tests.support.python.markdown import print_header, print_row
from tests.support.python.onnx_runtime import is_plain_fp32, open_session, seeded_inputs

FP32_DB = 80
# One code that rounds the other way changes many later ones.
QUANTISED_DB = 25
# Two runs with unrelated rounding errors differ by about this much at worst.
EXPORT_SLACK_DB = 6
NEGLIGIBLE = 1e-6
PRECISIONS = ["file", "int8", "fx16", "bf16", "w4a4", "binary", "mixed"]
MIXED = ["fp32", "fp16", "fx16", "int8", "int8", "int6", "int12", "w4a8", "int8:pow2", "int8/fp32", "int20"]


class MismatchError(Exception):
    pass


def require(holds: object, problem: str) -> None:
    if not holds:
        raise MismatchError(problem)


def agree(model: Path, theirs: list[Array], ours: list[Array]) -> bool:
    ratio = sqnr_db(theirs, ours)
    is_negligible = ratio > 0 and all(np.abs(a - b).max() <= NEGLIGIBLE for a, b in zip(theirs, ours, strict=True))
    return is_negligible or ratio >= (FP32_DB if is_plain_fp32(model) else QUANTISED_DB)


class Case:
    """One file on seeded noise. Other noise gives the ranges."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self.path = path
        self.export = scratch / "export.onnx"
        self.recipe = scratch / "recipe.json"
        self.inputs: Mapping[str, Array] = seeded_inputs(path)
        shapes = [f"{name}={','.join(map(str, array.shape))}" for name, array in self.inputs.items()]
        self.options = ["--threads", "1", *(word for shape in shapes for word in ("--input-shape", shape))]

    def run(self, model: Path, *options: str) -> list[Array]:
        return run_arrays(model, self.inputs, [*self.options, *options])

    def require_fast_kernels(self, *options: str) -> None:
        layers = layerscope("profile", self.path, "--runs", 1, "--no-error", *self.options, *options)["layers"]
        require(not any("reference" in layer["kernel"] for layer in layers), "on the reference plugin")

    def check_import(self) -> str:
        ours = self.run(self.path)
        self.require_fast_kernels()
        theirs = max(readings_of(self.path, self.inputs), key=lambda reading: sqnr_db(reading, ours))
        ratio = sqnr_db(theirs, ours)
        require(agree(self.path, theirs, ours), f"{ratio:.0f} dB")
        return f"{ratio:.0f}"

    def choose(self, precision: str) -> list[str]:
        if precision != "mixed":
            return [] if precision == "file" else ["--precision", precision]
        self.run(self.path, "--precision", "fp32", "--save-recipe", str(self.recipe))
        recipe = json.loads(self.recipe.read_text())
        generator = random.Random(0)
        recipe["layers"] = {name: generator.choice(MIXED) for name in recipe["layers"]}
        self.recipe.write_text(json.dumps(recipe))
        return ["--recipe", str(self.recipe)]

    def check_precision(self, precision: str, export_options: list[str]) -> str:
        samples = [seeded_inputs(self.path, seed) for seed in range(1, 9)]
        batches = {name: np.concatenate([sample[name] for sample in samples]) for name in self.inputs}
        run_arrays(self.path, batches, [*self.options, *self.choose(precision), "--save-recipe", str(self.recipe)])
        ours = self.run(self.path, "--recipe", str(self.recipe))
        require(all(np.isfinite(output).all() for output in ours), "not finite")
        self.require_fast_kernels("--recipe", str(self.recipe))
        layerscope("export", self.path, "--recipe", self.recipe, "--out", self.export, *self.options, *export_options)

        onnx.checker.check_model(self.export, full_check=True)
        if is_qonnx(self.export) and precision == "bf16":
            return "runs"  # The qonnx package has no bfloat16.
        if is_qonnx(self.export):
            theirs = run_qonnx(self.export, self.inputs)
        else:
            theirs = open_session(self.export).run(None, self.inputs)
        unrounded = self.run(self.path, "--precision", "fp32")
        our_ratio, their_ratio = sqnr_db(unrounded, ours), sqnr_db(unrounded, theirs)
        is_alike = their_ratio >= our_ratio - EXPORT_SLACK_DB or agree(self.export, theirs, ours)
        is_ruined = our_ratio < EXPORT_SLACK_DB
        require(is_alike or is_ruined, f"{our_ratio:.0f} dB, exported {their_ratio:.0f}")

        returned = sqnr_db(ours, self.run(self.export))
        has_state = any(node.op_type in ("LSTM", "GRU", "RNN") for node in onnx.load(self.export).graph.node)
        require(returned == np.inf or has_state, f"imported again at {returned:.0f} dB")
        return f"{our_ratio:.0f}, {their_ratio:.0f}"


def cell(case: Case, precision: str | None, export_options: list[str]) -> tuple[str, bool]:
    try:
        return (case.check_precision(precision, export_options) if precision else case.check_import()), True
    except (MismatchError, RefusalError) as problem:
        return f"**FAILED**: {' '.join(str(problem).split())}", False
    except Exception as problem:  # ONNX Runtime's errors share no narrower base.
        return f"**FAILED** in another engine: {' '.join(str(problem).split())[:300]}", False


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run check onnx", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="default: samples that it makes")
    parser.add_argument("--precisions", nargs="*", default=PRECISIONS)
    parser.add_argument("--qonnx", action="store_true", help="exports to QONNX throughout")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    files = arguments.files
    if not files:
        # Imported here because PyTorch takes seconds.
        from tests.checks.onnx_files.samples import write_samples

        files = write_samples(BUILD / "checks" / "onnx")
    print("SQNR in dB: of the import against the oracle; then against fp32, in Layerscope and exported.\n")
    print_header("File", "Import", *arguments.precisions)
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for path in files:
            case = Case(path, Path(scratch))
            cells = [cell(case, each, ["--qonnx"] * arguments.qonnx) for each in [None, *arguments.precisions]]
            print_row(f"`{path.name}`", *(text for text, _ in cells))
            failures += sum(not passed for _, passed in cells)
    if failures:
        sys.exit(f"{failures} checks failed")


if __name__ == "__main__":
    main()
