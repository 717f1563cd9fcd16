"""One ONNX node for each layer kind, on a small and a large shape."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tests.support.python.command_line import Array

Shape = tuple[int, ...]

OPSET = 20
IR_VERSION = 9
STEPS = 64
SMALL_MAP = (1, 240, 14, 14)
LARGE_MAP = (1, 64, 112, 112)


@dataclass(frozen=True)
class LayerCase:
    kind: str
    operator: str
    inputs: Sequence[Shape]
    attributes: dict[str, Any] = field(default_factory=dict)
    constants: Sequence[Array | Shape] = ()  # a shape stands for seeded weights
    on_maps: bool = True  # in a network, it follows convolutions
    counted: Sequence[str] = ("layer",)  # how the names of the steps that are timed start

    @property
    def size(self) -> str:
        return "×".join(map(str, self.inputs[0]))

    @property
    def is_recurrent(self) -> bool:
        return self.operator in ("LSTM", "GRU")

    @property
    def is_conversion(self) -> bool:
        return self.operator == "Identity"

    def write_alone(self, path: Path) -> None:
        self._write(path, [self._node(self._input_names(), "y")], [])

    def write_with_neighbours(self, path: Path) -> None:
        """They hand the layer its input, and take its output, in the format and layout that a network would."""
        names = self._input_names()
        nodes = []
        if self.on_maps:
            window = {"kernel_shape": [1, 1]}
            nodes = [helper.make_node("MaxPool", [name], [f"{name}_map"], "before", **window) for name in names]
            names = [f"{name}_map" for name in names]
        nodes += [self._node(names, "result"), helper.make_node("ReduceMax", ["result", "last"], ["y"], "after")]
        self._write(path, nodes, [("last", np.array([-1]))])

    def _input_names(self) -> list[str]:
        return [f"x{index}" for index in range(len(self.inputs))]

    def _node(self, inputs: list[str], output: str) -> onnx.NodeProto:
        constants = [f"c{index}" for index in range(len(self.constants))]
        operands = [inputs[0], *constants, "", *inputs[1:]] if self.is_recurrent else inputs + constants
        return helper.make_node(self.operator, operands, [output], "layer", **self.attributes)

    def _write(self, path: Path, nodes: list[onnx.NodeProto], more: list[tuple[str, Array]]) -> None:
        constants = [(f"c{index}", _array(constant)) for index, constant in enumerate(self.constants)] + more
        inputs = [
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
            for name, shape in zip(self._input_names(), self.inputs, strict=True)
        ]
        outputs = [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)]
        initializers = [numpy_helper.from_array(array, name) for name, array in constants]
        graph = helper.make_graph(nodes, self.kind, inputs, outputs, initializers)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)
        onnx.save(onnx.shape_inference.infer_shapes(model), path)


def _array(constant: Array | Shape) -> Array:
    if not isinstance(constant, tuple):
        return constant
    return (np.random.default_rng(0).uniform(-1, 1, constant) / math.sqrt(constant[-1])).astype(np.float32)


def _on_map(shape: Shape) -> list[LayerCase]:
    channels = shape[1]
    window = {"kernel_shape": [3, 3], "pads": [1] * 4}
    doubling = [np.zeros(0, np.float32), np.array([1, 1, 2, 2], np.float32)]
    statistics = [np.linspace(0.5, 2, channels, dtype=np.float32)] * 4
    return [
        LayerCase("input conversion", "Identity", [shape], counted=["convert for before", "reorder for before"]),
        LayerCase("flatten", "Flatten", [shape]),
        LayerCase("max pool 3×3/2", "MaxPool", [shape], window | {"strides": [2, 2]}),
        LayerCase("average pool 3×3", "AveragePool", [shape], window),
        LayerCase("global average pool", "GlobalAveragePool", [shape]),
        LayerCase("global max pool", "GlobalMaxPool", [shape]),
        LayerCase("add", "Add", [shape, shape]),
        LayerCase("multiply by channel", "Mul", [shape, (1, channels, 1, 1)]),
        LayerCase("concat", "Concat", [shape, shape], {"axis": 1}),
        LayerCase("relu", "Relu", [shape]),
        LayerCase("hard-swish", "HardSwish", [shape]),
        LayerCase("gelu", "Gelu", [shape]),
        LayerCase("batch norm", "BatchNormalization", [shape], constants=statistics),
        LayerCase("lrn", "LRN", [shape], {"size": 5}),
        LayerCase("softmax over channels", "Softmax", [shape], {"axis": 1}),
        LayerCase("nearest upsampling", "Resize", [shape], {"mode": "nearest"}, doubling),
        LayerCase("bilinear upsampling", "Resize", [shape], {"mode": "linear"}, doubling),
        LayerCase("pad", "Pad", [shape], {"mode": "reflect"}, [np.array([0, 0, 1, 1, 0, 0, 1, 1])]),
    ]


def _on_tokens(tokens: int, heads: int, width: int) -> list[LayerCase]:
    features = heads * width
    scores = (1, heads, tokens, tokens)
    return [
        LayerCase("softmax", "Softmax", [scores], on_maps=False),
        LayerCase("layer norm", "LayerNormalization", [(1, tokens, features)], {}, [(features,)] * 2, on_maps=False),
        LayerCase("mean of rows", "ReduceMean", [(1, tokens, features)], {}, [np.array([2])], on_maps=False),
        LayerCase("transpose heads", "Transpose", [(1, tokens, heads, width)], {"perm": [0, 2, 1, 3]}, on_maps=False),
        LayerCase("transpose keys", "Transpose", [(1, tokens, heads, width)], {"perm": [0, 2, 3, 1]}, on_maps=False),
        LayerCase("matmul scores", "MatMul", [(1, heads, tokens, width), (1, heads, width, tokens)], on_maps=False),
        LayerCase("matmul values", "MatMul", [scores, (1, heads, tokens, width)], on_maps=False),
    ]


def _recurrent(operator: str, gates: int, hidden: int, **attributes: int) -> LayerCase:
    weights = [(1, gates * hidden, hidden), (1, gates * hidden, hidden), (1, 2 * gates * hidden)]
    attributes["hidden_size"] = hidden
    inputs = [(STEPS, 1, hidden)] + [(1, 1, hidden)] * (2 if operator == "LSTM" else 1)
    return LayerCase(operator.lower(), operator, inputs, attributes, weights, counted=[""])


def layer_cases() -> list[LayerCase]:
    pairs = [*zip(_on_map(SMALL_MAP), _on_map(LARGE_MAP), strict=True)]
    pairs += zip(_on_tokens(50, 4, 32), _on_tokens(197, 12, 64), strict=True)
    sizes = (128, 256, 512, 1024)
    return [
        *(case for pair in pairs for case in pair),
        *(_recurrent("LSTM", 4, hidden) for hidden in sizes),
        *(_recurrent("GRU", 3, hidden, linear_before_reset=1) for hidden in sizes),
    ]
