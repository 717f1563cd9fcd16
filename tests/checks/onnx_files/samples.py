"""Writes ONNX files as PyTorch's two exporters, ONNX Runtime's quantisers and Brevitas make them."""

import contextlib
import io
import logging
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime import quantization
from onnxruntime.quantization import QuantFormat, QuantType
from onnxruntime.transformers.float16 import convert_float_to_float16

from tests.checks.onnx_files.networks import NETWORKS, make_network
from tests.support.python.hub_models import cached
from tests.support.python.onnx_runtime import seeded_inputs

Writer = Callable[[Path], object]

OLD_OPSETS = {"resnet": 7, "densenet": 9, "lstm": 9, "shufflenet": 10, "detector": 11, "unet": 11, "convnext": 12}
QUANTISED = ["resnet", "efficientnet", "densenet", "unet", "detector", "vit", "nhwc"]
STATIC_SETTINGS: dict[str, dict[str, Any]] = {
    "qdq": {},
    "qdq_channels": {"per_channel": True, "activation_type": QuantType.QUInt8},
    "qoperator": {"quant_format": QuantFormat.QOperator, "activation_type": QuantType.QUInt8, "per_channel": True},
    "qdq_w4a8": {"weight_type": QuantType.QInt4, "activation_type": QuantType.QUInt8, "per_channel": True},
    "qdq_w8a16": {"activation_type": QuantType.QUInt16},
}


def export_traced(name: str, opset: int, path: Path) -> None:
    """With a free batch, so that the file computes its shapes."""
    module, example = make_network(name)
    names = [f"input{index}" for index in range(len(example))]
    free = {name: {0: "batch"} for name in names}
    torch.onnx.export(module, example, path, dynamo=False, opset_version=opset, input_names=names, dynamic_axes=free)


def export_captured(name: str, opset: int, path: Path) -> None:
    module, example = make_network(name)
    torch.onnx.export(module, example, path, opset_version=opset, external_data=False, verbose=False)


class NoiseReader:
    def __init__(self, model: Path) -> None:
        self.inputs = (seeded_inputs(model, seed) for seed in range(4))

    def get_next(self) -> object:
        return next(self.inputs, None)


def quantise_statically(source: Path, settings: dict[str, Any], path: Path) -> None:
    quantization.quantize_static(source, path, NoiseReader(source), **settings)


def quantise_dynamically(source: Path, path: Path) -> None:
    quantization.quantize_dynamic(source, path, weight_type=QuantType.QUInt8)


def halve(source: Path, keep_ports: bool, path: Path) -> None:
    onnx.save(convert_float_to_float16(onnx.load(source), keep_io_types=keep_ports), path)


def export_brevitas(bits: int, standard: bool, path: Path) -> None:
    from brevitas import export, nn, quant

    torch.manual_seed(0)
    binary = {"weight_quant": quant.SignedBinaryWeightPerTensorConst}
    weights = binary if bits == 1 else {"weight_bit_width": bits, "weight_scaling_per_output_channel": True}

    def activation() -> Any:
        if bits == 1:
            return nn.QuantIdentity(quant.SignedBinaryActPerTensorConst, return_quant_tensor=True)
        return nn.QuantReLU(bit_width=bits, return_quant_tensor=True)

    layers = [nn.QuantIdentity(quant.ShiftedUint8ActPerTensorFloat, return_quant_tensor=True)]
    layers += [nn.QuantConv2d(3, 32, 3, bias_quant=quant.Int32Bias), activation(), torch.nn.MaxPool2d(2)]
    layers += [nn.QuantConv2d(32, 32, 3, padding=1, bias=False, **weights), torch.nn.BatchNorm2d(32), activation()]
    layers += [nn.QuantConv2d(32, 32, 3, groups=32, **weights), activation()]
    if bits > 1 and not standard:
        layers.append(nn.TruncAvgPool2d(2, bit_width=bits))
    module = torch.nn.Sequential(*layers, torch.nn.Flatten())
    example = torch.randn(8, 3, 18, 18)
    module.append(nn.QuantLinear(module(example).shape[1], 10, **weights))(example)
    write = export.export_onnx_qcdq if standard else export.export_qonnx
    write(module.eval(), example[:1], export_path=str(path), dynamo=False, opset_version=13)


def writers(folder: Path) -> Iterator[tuple[str, Writer]]:
    for name in NETWORKS:
        yield f"{name}_traced17", partial(export_traced, name, 17)
    for name, opset in OLD_OPSETS.items():
        yield f"{name}_traced{opset}", partial(export_traced, name, opset)
    for name in QUANTISED:
        source = folder / f"{name}_traced17.onnx"
        for setting, options in STATIC_SETTINGS.items():
            yield f"{name}_{setting}", partial(quantise_statically, source, options)
    for name in ["resnet", "vit", "lstm", "text"]:
        source = folder / f"{name}_traced17.onnx"
        yield f"{name}_dynamic", partial(quantise_dynamically, source)
        yield f"{name}_fp16", partial(halve, source, name != "resnet")
    for bits in (1, 2, 4):
        yield f"brevitas_qonnx{bits}", partial(export_brevitas, bits, False)
    yield "brevitas_qcdq3", partial(export_brevitas, 3, True)
    for name in NETWORKS:
        yield f"{name}_captured20", partial(export_captured, name, 20)
    for name in ["vit", "swin", "style"]:
        yield f"{name}_captured23", partial(export_captured, name, 23)


def write_samples(folder: Path) -> list[Path]:
    """Makes those that the folder lacks."""
    torch.set_num_threads(1)
    logging.disable(logging.WARNING)
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        return [cached(folder / f"{name}.onnx", write) for name, write in writers(folder)]
