"""ONNX Runtime sessions and seeded inputs for them."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

from tests.support.python.command_line import Array

FREE_SIDE = 64
ERRORS_ONLY = 3
ROUNDING_OPERATORS = re.compile("Quant|QLinear|Integer|Trunc|Sign")


def session_options(threads: int = 1) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.log_severity_level = ERRORS_ONLY
    return options


def open_session(model: Path, threads: int = 1) -> Any:
    return onnxruntime.InferenceSession(model, session_options(threads), providers=["CPUExecutionProvider"])


def seeded_inputs(model: Path, seed: int = 0) -> dict[str, Array]:
    """Normal noise for float inputs and zeros or ones for others. A free batch is 1, other free sizes FREE_SIDE."""
    graph = onnx.load(model, load_external_data=False).graph
    constants = {initializer.name for initializer in graph.initializer}
    generator = np.random.default_rng(seed)
    inputs: dict[str, Array] = {}
    for port in graph.input:
        if port.name in constants:
            continue
        declared = port.type.tensor_type
        sizes = [dimension.dim_value for dimension in declared.shape.dim]
        shape = [size if size > 0 else (FREE_SIDE if axis else 1) for axis, size in enumerate(sizes)]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(declared.elem_type)
        values = generator.standard_normal(shape) if dtype.kind == "f" else generator.integers(0, 2, shape)
        inputs[port.name] = values.astype(dtype)
    return inputs


def is_plain_fp32(model: Path) -> bool:
    """Whether nothing in the file rounds to fewer bits, so that two engines must agree closely."""
    graph = onnx.load(model, load_external_data=False).graph
    halves = (onnx.TensorProto.FLOAT16, onnx.TensorProto.BFLOAT16)
    has_halves = any(tensor.data_type in halves for tensor in graph.initializer)
    return not has_halves and not any(ROUNDING_OPERATORS.search(node.op_type) for node in graph.node)
