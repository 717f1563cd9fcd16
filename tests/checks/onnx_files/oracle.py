"""What another engine computes for an ONNX or QONNX file."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from tests.support.python.command_line import Array
from tests.support.python.onnx_runtime import session_options

QONNX_DOMAIN = "qonnx.custom_op.general"
QONNX_OPERATORS = {"Quant", "IntQuant", "BipolarQuant", "Trunc"}


def is_qonnx(path: Path) -> bool:
    return any(node.op_type in QONNX_OPERATORS for node in onnx.load(path, load_external_data=False).graph.node)


def run_qonnx(path: Path, inputs: Mapping[str, Array]) -> list[Array]:
    from qonnx.core.modelwrapper import ModelWrapper
    from qonnx.core.onnx_exec import execute_onnx
    from qonnx.transformation.infer_shapes import InferShapes

    model = onnx.load(path)
    for node in model.graph.node:
        if node.op_type in QONNX_OPERATORS:
            node.domain = QONNX_DOMAIN
    results = execute_onnx(ModelWrapper(model).transform(InferShapes()), dict(inputs))
    return [results[output.name] for output in model.graph.output]


def readings_of(path: Path, inputs: Mapping[str, Array]) -> list[list[Array]]:
    """The outputs node by node in floats, and with every quantised operator on integers. The two round differently."""
    if is_qonnx(path):
        return [run_qonnx(path, inputs)]
    node_by_node = session_options()
    node_by_node.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    on_integers = session_options()
    on_integers.add_session_config_entry("session.qdqisint8allowed", "1")
    return [onnxruntime.InferenceSession(path, options).run(None, inputs) for options in (node_by_node, on_integers)]


def sqnr_db(expected: list[Array], actual: list[Array]) -> float:
    """Of the worst output; infinite if all are equal."""
    if [array.shape for array in expected] != [array.shape for array in actual]:
        return -np.inf
    ratios = []
    for want, got in zip(expected, actual, strict=True):
        signal = want.astype(np.float64)
        noise = np.square(signal - got).sum()
        ratios.append(np.inf if noise == 0 else 10 * np.log10(np.square(signal).sum() / noise))
    return float(np.min(ratios))
