"""Drives the layerscope-cli of the build folder."""

import json
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

BUILD = Path(__file__).resolve().parents[3] / "build"

Array = NDArray[Any]


class RefusalError(Exception):
    """The command failed; the text is what it wrote to standard error."""


def layerscope(*arguments: object) -> dict[str, Any]:
    """Runs one command and returns the JSON object that it prints."""
    command = [str(BUILD / "bin" / "layerscope-cli"), *map(str, arguments), "--json"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RefusalError(result.stderr.strip() or f"exit status {result.returncode}")
    printed: dict[str, Any] = json.loads(result.stdout)
    return printed


def run_arrays(model: str | Path, inputs: Mapping[str, Array], options: Sequence[str] = ()) -> list[Array]:
    """The model's outputs. A model with one input takes it under the name ""."""
    with tempfile.TemporaryDirectory() as folder:
        arguments: list[str] = []
        for index, (name, array) in enumerate(inputs.items()):
            path = Path(folder) / f"input{index}.npy"
            np.save(path, array)
            arguments += ["--input", f"{name}={path}" if name else str(path)]
        written = layerscope("run", model, *arguments, "--out", folder, *options)
        return [np.load(output["file"]) for output in written["outputs"]]
