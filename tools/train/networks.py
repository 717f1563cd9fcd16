"""The two digit networks. Their layer names match resources/networks/digits.json and digits-binary.json."""

from collections import OrderedDict

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

SIDE = 64


class EdgeConv(nn.Conv2d):  # type: ignore[misc]
    """A first layer whose filters sum to zero, so the paper's brightness does not reach the network."""

    def __init__(self, outputs: int) -> None:
        super().__init__(1, outputs, 5, stride=2, padding=2, bias=False)

    def filters(self) -> Tensor:
        return self.weight - self.weight.mean((1, 2, 3), keepdim=True)

    def forward(self, x: Tensor) -> Tensor:
        return functional.conv2d((x - 0.5) / 0.25, self.filters(), None, self.stride, self.padding)


def signs(x: Tensor) -> Tensor:
    return torch.ones_like(x).copysign(x.detach())


class Sign(nn.Module):  # type: ignore[misc]
    """A clamp that training steepens until it is a step. Gradients stay those of the clamp to -1 and 1."""

    softness = 0.0

    def forward(self, x: Tensor) -> Tensor:
        hard = functional.hardtanh(x.detach() / self.softness) if self.softness > 0 else signs(x)
        if not self.training:
            return hard
        soft = functional.hardtanh(x)
        return hard + (soft - soft.detach())


class BinaryConv(nn.Conv2d):  # type: ignore[misc]
    softness = 0.0

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, 3, padding=1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        unit = self.weight / self.weight.detach().abs().mean((1, 2, 3), keepdim=True)
        hard = functional.hardtanh(unit / self.softness) if self.softness > 0 else signs(unit)
        return functional.conv2d(x, hard.detach() + (unit - unit.detach()), padding=1)


def sequence(stages: list[tuple[nn.Module, bool, nn.Module]], features: int) -> nn.Sequential:
    """Each stage is a convolution, perhaps a pooling, a batch norm and an activation."""
    layers: OrderedDict[str, nn.Module] = OrderedDict()
    for number, (conv, pooled, activation) in enumerate(stages, 1):
        assert isinstance(conv, nn.Conv2d)
        layers[f"conv{number}"] = conv
        if pooled:
            layers[f"pool{number}"] = nn.MaxPool2d(2)
        layers[f"bn{number}"] = nn.BatchNorm2d(conv.out_channels)
        layers[f"act{number}"] = activation
    layers.update(pool=nn.AdaptiveAvgPool2d(1), flatten=nn.Flatten(), scores=nn.Linear(features, 10))
    return nn.Sequential(layers)


def float_network() -> nn.Sequential:
    def stage(inputs: int, outputs: int, stride: int = 1) -> tuple[nn.Module, bool, nn.Module]:
        return nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), False, nn.ReLU(inplace=True)

    first = (EdgeConv(16), False, nn.ReLU(inplace=True))
    rest = [stage(16, 32, 2), stage(32, 32), stage(32, 64, 2), stage(64, 64), stage(64, 128, 2), stage(128, 128)]
    return sequence([first, *rest], 128)


def binary_network() -> nn.Sequential:
    return sequence(
        [
            (EdgeConv(32), True, Sign()),
            (BinaryConv(32, 64), True, Sign()),
            (BinaryConv(64, 128), False, Sign()),
            (BinaryConv(128, 128), True, Sign()),
            (BinaryConv(128, 256), False, nn.ReLU()),
        ],
        256,
    )


def stored_tensors(network: nn.Sequential) -> dict[str, Tensor]:
    """The weights as the descriptions read them: binary ones take one bit each."""
    tensors = {name: tensor for name, tensor in network.state_dict().items() if tensor.is_floating_point()}
    for name, layer in network.named_children():
        if isinstance(layer, EdgeConv):
            tensors[f"{name}.weight"] = layer.filters()
        elif isinstance(layer, BinaryConv):
            tensors[f"{name}.weight"] = torch.from_numpy(np.packbits((signs(layer.weight) > 0).numpy()))
    return {name: tensor.detach().contiguous() for name, tensor in tensors.items()}
