"""Small PyTorch networks of many kinds, with seeded random weights."""

from collections.abc import Callable
from functools import partial
from typing import Any

import timm
import torch
import torchvision
from torch import nn
from torch.nn import functional

Forward = Callable[..., Any]
Network = tuple[Any, tuple[Any, ...]]


def module_of(forward: Forward, **parts: Any) -> Any:
    """A module with the parts as attributes. `forward` takes the module, then its inputs."""
    module = type("Network", (nn.Module,), {"forward": forward})()
    for name, part in parts.items():
        setattr(module, name, part)
    return module


def block(inputs: int, outputs: int, stride: int = 1, activation: Any = nn.ReLU) -> Any:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), activation())


def picture(side: int) -> tuple[Any, ...]:
    return (torch.randn(1, 3, side, side),)


def from_timm(name: str, side: int, **options: Any) -> Network:
    return timm.create_model(name, num_classes=10, **options), picture(side)


def shufflenet() -> Network:
    return torchvision.models.ShuffleNetV2([2, 2, 1], [8, 24, 48, 96, 64], num_classes=10), picture(64)


def densenet() -> Network:
    return torchvision.models.DenseNet(8, (2, 3, 2), 16, num_classes=10), picture(64)


def inception() -> Network:
    from torchvision.models.inception import InceptionA, InceptionB, InceptionC

    blocks = [block(3, 16, 2), nn.MaxPool2d(3, 2, ceil_mode=True), nn.LocalResponseNorm(5), InceptionA(16, 8)]
    tail = [InceptionB(232), InceptionC(712, 8), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(768, 10)]
    return nn.Sequential(*blocks, *tail), picture(36)


def unet() -> Network:
    def forward(self: Any, x: Any) -> Any:
        first = self.first(x)
        second = self.second(functional.max_pool2d(first, 2))
        third = self.third(functional.avg_pool2d(second, 2))
        grown = functional.interpolate(third, size=second.shape[2:], mode="bilinear", align_corners=True)
        joined = self.join(torch.cat([second, grown], 1))
        scores = self.last(torch.cat([first, self.grow(joined)], 1))
        return functional.interpolate(scores, scale_factor=1.5, mode="bilinear").softmax(1)

    parts = {"first": block(3, 8), "second": block(8, 16), "third": block(16, 16, 1, nn.PReLU), "join": block(32, 16)}
    return module_of(forward, **parts, grow=nn.ConvTranspose2d(16, 8, 3, 2, 1, 1), last=nn.Conv2d(16, 4, 1)), picture(
        32
    )


def detector() -> Network:
    """Space to depth, split blocks, a pooling pyramid and box decoding, as the YOLO family has them."""

    def decode(self: Any, raw: Any, stride: int) -> Any:
        batch, _, height, width = raw.shape
        rows, columns = torch.meshgrid(torch.arange(height), torch.arange(width), indexing="ij")
        centres = torch.stack([columns, rows]).reshape(1, 2, -1).float() + 0.5
        sides, classes = raw.view(batch, 21, -1).split([16, 5], 1)
        near, far = (
            self.expectation(sides.view(batch, 4, 4, -1).transpose(2, 1).softmax(1)).view(batch, 4, -1).chunk(2, 1)
        )
        return torch.cat([(centres - near) * stride, (centres + far) * stride, classes.sigmoid()], 1)

    def forward(self: Any, x: Any) -> Any:
        x = self.stem(torch.cat([x[..., ::2, ::2], x[..., 1::2, ::2], x[..., ::2, 1::2], x[..., 1::2, 1::2]], 1))
        kept, worked = x.chunk(2, 1)
        fine = self.mix(torch.cat([kept, worked, worked + self.inner(worked)], 1))
        coarse = self.down(fine)
        coarse = self.pyramid(torch.cat([coarse, functional.max_pool2d(coarse, 5, 1, 2)], 1))
        fine = fine + functional.interpolate(coarse, scale_factor=2.0)
        return torch.cat([decode(self, self.head(fine), 4), decode(self, self.head(coarse), 8)], 2)

    sizes = {"stem": (12, 16, 2), "inner": (8, 8, 1), "mix": (24, 16, 1), "down": (16, 16, 2), "pyramid": (32, 16, 1)}
    parts = {name: block(*size, activation=nn.SiLU) for name, size in sizes.items()}
    return module_of(forward, **parts, head=nn.Conv2d(16, 21, 1), expectation=nn.Conv2d(4, 1, 1, bias=False)), picture(
        64
    )


def detector_with_top_boxes() -> Network:
    """Keeps the best boxes inside the graph, as detectors without suppression do."""

    def forward(self: Any, x: Any) -> Any:
        boxes = self.head(self.body(x)).flatten(2).transpose(1, 2)
        scores, places = boxes[..., 4:].amax(-1).topk(5, dim=1)
        return boxes.gather(1, places.unsqueeze(-1).repeat(1, 1, 7)), scores

    return module_of(forward, body=block(3, 8, 2, nn.Mish), head=nn.Conv2d(8, 7, 1)), picture(16)


def style_transfer() -> Network:
    down = [nn.ReflectionPad2d(2), nn.Conv2d(3, 8, 5), nn.InstanceNorm2d(8, affine=True), nn.LeakyReLU(0.2)]
    middle = [nn.Conv2d(8, 16, 3, 2, 1, padding_mode="replicate"), nn.GroupNorm(4, 16), nn.ELU()]
    up = [nn.Conv2d(16, 16, 3, padding=2, dilation=2), nn.PixelShuffle(2), nn.Upsample(scale_factor=2, mode="bicubic")]
    return nn.Sequential(*down, *middle, *up, nn.Conv2d(4, 3, 3, padding=1), nn.Tanh()), picture(24)


def recurrent(cell: Any, **options: Any) -> Network:
    def forward(self: Any, x: Any) -> Any:
        return self.last(self.cell(self.first(x.transpose(1, 2)).relu().transpose(1, 2))[0][:, -1]).log_softmax(-1)

    width = 48 if options.get("bidirectional") else 24
    parts = {"first": nn.Conv1d(12, 16, 3), "cell": cell(16, 24, batch_first=True, **options)}
    return module_of(forward, **parts, last=nn.Linear(width, 10)), (torch.randn(1, 9, 12),)


def text_encoder() -> Network:
    def forward(self: Any, tokens: Any, mask: Any) -> Any:
        x = self.layer(self.words(tokens) + self.places(torch.arange(tokens.shape[1])), src_key_padding_mask=mask == 0)
        weights = mask.unsqueeze(-1).float()
        return functional.normalize((x * weights).sum(1) / weights.sum(1).clamp(min=1))

    layer = nn.TransformerEncoderLayer(32, 4, 64, activation="gelu", batch_first=True)
    module = module_of(forward, words=nn.Embedding(50, 32), places=nn.Embedding(16, 32), layer=layer)
    return module, (torch.randint(50, (1, 12)), torch.ones(1, 12, dtype=torch.int64))


def video() -> Network:
    layers = [nn.Conv3d(3, 8, 3, (1, 2, 2), 1), nn.BatchNorm3d(8), nn.Hardswish(), nn.MaxPool3d(2), nn.Conv3d(8, 8, 1)]
    return nn.Sequential(*layers, nn.AvgPool3d(2), nn.Flatten(), nn.Linear(32, 10)), (torch.randn(1, 3, 4, 16, 16),)


def channels_last() -> Network:
    """Takes NHWC, with a transpose on each side of every spatial layer as converted Keras models have."""

    def forward(self: Any, x: Any) -> Any:
        def spatial(layer: Any, y: Any) -> Any:
            return layer(y.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)

        x = functional.relu6(spatial(self.stem, functional.pad(x / 127.5 - 1, (0, 0, 0, 1, 0, 1))) * self.gain + 0.1)
        y = spatial(self.depthwise, x)
        y = y * functional.hardsigmoid(self.excite(y.mean((1, 2), keepdim=True)))
        return self.last(spatial(nn.AvgPool2d(4), torch.cat([x + y, x], 3)).flatten(1)).softmax(-1)

    parts = {"stem": nn.Conv2d(3, 16, 3, 2), "depthwise": nn.Conv2d(16, 16, 3, 1, 1, groups=16)}
    heads = {"excite": nn.Linear(16, 16), "last": nn.Linear(512, 10), "gain": nn.Parameter(torch.randn(16))}
    return module_of(forward, **parts, **heads), (torch.randn(1, 32, 32, 3),)


NETWORKS: dict[str, Callable[[], Network]] = {
    "resnet": partial(from_timm, "test_resnet", 64),
    "efficientnet": partial(from_timm, "test_efficientnet", 64),
    "mobilenet_same": partial(from_timm, "tf_mobilenetv3_small_minimal_100", 64),
    "nfnet": partial(from_timm, "test_nfnet", 64),
    "vit": partial(from_timm, "test_vit", 64, img_size=64, depth=2),
    "convnext": partial(from_timm, "convnextv2_atto", 64, depths=(1, 1, 1, 1), dims=(16, 24, 32, 48)),
    "swin": partial(
        from_timm,
        "swin_tiny_patch4_window7_224",
        64,
        img_size=64,
        window_size=4,
        embed_dim=24,
        depths=(2, 2),
        num_heads=(2, 4),
    ),
    "mobilevit": partial(from_timm, "mobilevit_xxs", 64),
    "shufflenet": shufflenet,
    "densenet": densenet,
    "inception": inception,
    "unet": unet,
    "detector": detector,
    "top_boxes": detector_with_top_boxes,
    "style": style_transfer,
    "lstm": partial(recurrent, nn.LSTM, num_layers=2, bidirectional=True),
    "gru": partial(recurrent, nn.GRU),
    "text": text_encoder,
    "video": video,
    "nhwc": channels_last,
}


def make_network(name: str) -> Network:
    """Its batch norms are fitted to the example, so that values neither vanish nor explode as they would untrained."""
    torch.manual_seed(0)
    module, example = NETWORKS[name]()
    with torch.no_grad():
        for parameter in module.parameters():
            if parameter.ndim == 1:
                parameter += 0.2 * torch.randn_like(parameter)
        norms = [part for part in module.modules() if isinstance(part, nn.BatchNorm2d)]
        for norm in norms:
            norm.momentum = 1.0
        if norms:
            module.train()(torch.randn(8, *example[0].shape[1:]))
    return module.eval(), example
