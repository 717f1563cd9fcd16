"""The networks that the benchmark times, each as a file for the peers and a model for Layerscope."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tests.support.python.hub_models import cached, export_module, exported

PICTURE = (1, 3, 224, 224)
PHOTOGRAPH = Path(__file__).parents[2] / "resources" / "samples" / "photos" / "1-coffee.jpg"
STACK_CHANNELS = 256
STACK_LAYERS = 8


@dataclass(frozen=True)
class HubNetwork:
    name: str
    hub_name: str
    # The peers' fastest precision that stays within a point of fp32's top-1.
    accurate_peer_precision: str
    input_shape: tuple[int, ...] = PICTURE

    def onnx(self, cache: Path) -> Path:
        return exported(self.hub_name, cache)

    def model(self, cache: Path) -> str:
        return self.hub_name


@dataclass(frozen=True)
class SeededNetwork:
    """Has random weights, which every engine reads from one file."""

    name: str
    build: Callable[[], Any]
    input_shape: tuple[int, ...] = PICTURE

    def onnx(self, cache: Path) -> Path:
        def write(path: Path) -> None:
            import torch

            torch.manual_seed(0)
            export_module(self.build(), self.input_shape, path)

        return cached(cache / self.name / "fp32.onnx", write)

    def model(self, cache: Path) -> str:
        return str(self.onnx(cache))


Network = HubNetwork | SeededNetwork


def input_file(network: Network, cache: Path) -> Path:
    """A photograph where the network takes one, since kernels that leave out zeros take longer on some inputs."""

    def write(path: Path) -> None:
        from PIL import Image, ImageOps

        if network.input_shape != PICTURE:
            np.save(path, np.random.default_rng(0).standard_normal(network.input_shape, np.float32))
            return
        levels = np.asarray(ImageOps.fit(Image.open(PHOTOGRAPH), PICTURE[2:])) / 255
        normalised = (levels - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        np.save(path, np.ascontiguousarray(normalised.transpose(2, 0, 1)[None], np.float32))

    return cached(cache / network.name / "input.npy", write)


def _from_torchvision(name: str) -> Any:
    import torchvision

    return torchvision.models.get_model(name)


def _convolution_stack() -> Any:
    from torch import nn

    stack = nn.Sequential()
    for _ in range(STACK_LAYERS):
        convolution = nn.Conv2d(STACK_CHANNELS, STACK_CHANNELS, 3, padding=1)
        nn.init.kaiming_normal_(convolution.weight)
        stack.extend([convolution, nn.ReLU()])
    return stack


CLASSIFIERS: list[Network] = [
    HubNetwork("resnet18", "timm/resnet18.a1_in1k", "int8"),
    HubNetwork("resnet50", "timm/resnet50.a1_in1k", "int8"),
    HubNetwork("mobilenetv2", "timm/mobilenetv2_100.ra_in1k", "int8"),
    HubNetwork("mobilenetv3-small", "timm/mobilenetv3_small_100.lamb_in1k", "bf16"),
    HubNetwork("efficientnet-b0", "timm/efficientnet_b0.ra_in1k", "bf16"),
    SeededNetwork("squeezenet1.1", lambda: _from_torchvision("squeezenet1_1")),
    SeededNetwork("alexnet", lambda: _from_torchvision("alexnet")),
]
STACK = SeededNetwork("stack", _convolution_stack, (1, STACK_CHANNELS, 14, 14))
