"""What a camera sees of a digit on paper: off-centre, tilted and blurred, in uneven light, before a cluttered room."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import skimage.data
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from tools.train.glyphs import DIGIT_SHARE

# Public-domain and CC0 photographs that scikit-image ships.
PHOTOGRAPHS = ["astronaut", "brick", "camera", "chelsea", "coffee", "grass", "rocket"]


@dataclass(frozen=True)
class Camera:
    height: int
    width: int
    # Squashing a wide frame into a square narrows the digit by this factor.
    narrowing: tuple[float, float] = (0.55, 1.1)
    digit_height: tuple[float, float] = (0.24, 0.95)
    light_on_dark_share: float = 0.12
    backgrounds: int = 2000


def uniform(count: int, low: float, high: float) -> Tensor:
    return torch.empty(count, 1, 1).uniform_(low, high)


def chance(count: int, probability: float) -> Tensor:
    return (torch.rand(count, 1, 1) < probability).float()


def smooth_noise(count: int, cells: int, camera: Camera) -> Tensor:
    coarse = torch.randn(count, 1, cells, cells)
    return functional.interpolate(coarse, (camera.height, camera.width), mode="bilinear", align_corners=True)[:, 0]


@cache
def backgrounds(camera: Camera) -> Tensor:
    random = np.random.default_rng(0)
    photographs = [Image.fromarray(getattr(skimage.data, name)()).convert("L") for name in PHOTOGRAPHS]
    crops = []
    for index in range(camera.backgrounds):
        photograph = photographs[index % len(photographs)]
        side = random.uniform(0.3, 1) * min(photograph.size)
        left, top = (random.uniform(0, size - side) for size in photograph.size)
        box = (left, top, left + side, top + side)
        crops.append(np.asarray(photograph.resize((camera.width, camera.height), Image.Resampling.BILINEAR, box)))
    return torch.from_numpy(np.stack(crops)) / 255


def paper_coordinates(count: int, camera: Camera) -> tuple[Tensor, Tensor]:
    """For each pixel, where it lies on the paper. The glyph's square spans -1 to 1."""
    height = uniform(count, *camera.digit_height)
    width = height * uniform(count, *camera.narrowing)
    x = torch.linspace(-1, 1, camera.width)[None, None, :] - uniform(count, -1, 1) * (0.95 - 0.9 * width).clamp(min=0)
    y = torch.linspace(-1, 1, camera.height)[None, :, None] - uniform(count, -1, 1) * (0.97 - height)
    x, y = x * DIGIT_SHARE / width, y * DIGIT_SHARE / height
    angle = math.radians(11) * torch.randn(count, 1, 1).clamp(-2.3, 2.3)
    u = x * angle.cos() + y * (angle.sin() + uniform(count, -0.12, 0.12))
    v = y * angle.cos() - x * angle.sin()
    return u + 0.06 * smooth_noise(count, 5, camera), v + 0.06 * smooth_noise(count, 5, camera)


def ink_coverage(glyphs: Tensor, u: Tensor, v: Tensor) -> Tensor:
    """Two samples a pixel, so that a thin stroke fades where one sample would break it."""
    grid = torch.stack([u, v], -1)
    step = (grid[:, 1:2, 1:2] - grid[:, :1, :1]) / 4
    first, second = (functional.grid_sample(glyphs[:, None], grid + s, align_corners=False) for s in (step, -step))
    return (first + second)[:, 0] / 2


def sheet(u: Tensor, v: Tensor, ink: Tensor, camera: Camera) -> Tensor:
    count = len(u)
    spacing = uniform(count, 4, 12)
    ruling = ((v * spacing + uniform(count, 0, 6)).sin() - 0.8).clamp(min=0) * uniform(count, 0.2, 1.2)
    paper = uniform(count, 0.55, 1) * (1 - chance(count, 0.15) * ruling)
    dark_on_light = paper * (1 - ink * uniform(count, 0.4, 1))
    board = uniform(count, -0.1, 0.25).clamp(min=0)
    light_on_dark = board + ink * (uniform(count, 0.65, 1) - board)
    return torch.lerp(dark_on_light, light_on_dark, chance(count, camera.light_on_dark_share))


def held_up(paper: Tensor, u: Tensor, v: Tensor, camera: Camera) -> Tensor:
    """Cuts the sheet out, puts the room behind it and a thumb on its edge."""
    count = len(u)
    sharpness = camera.height / 6
    fills_frame = 20 * chance(count, 0.3)
    left, right, top, bottom = (uniform(count, 1.0, 2.6) + fills_frame for _ in range(4))
    inside = torch.minimum(torch.minimum(u + left, right - u), torch.minimum(v + top, bottom - v))
    room = backgrounds(camera)[torch.randint(camera.backgrounds, (count,))] * uniform(count, 0.3, 1.1)
    scene = torch.lerp(room, paper, (inside * sharpness).clamp(0, 1))
    edge = torch.where(chance(count, 0.5) > 0, right + 0.25, -left - 0.25)
    thumb = 1 - ((u - edge) / 0.6) ** 2 - ((v - uniform(count, -1, 1)) / 0.25) ** 2
    return torch.lerp(scene, uniform(count, 0.2, 0.7), (thumb * sharpness / 6).clamp(0, 1) * chance(count, 0.5))


def photographed(scene: Tensor, camera: Camera) -> Tensor:
    count = len(scene)
    light = uniform(count, 0.5, 1.1) * (1 + uniform(count, 0, 0.2) * smooth_noise(count, 3, camera))
    shadow = (smooth_noise(count, 2, camera) * uniform(count, 2, 12)).sigmoid() * uniform(count, -0.5, 0.45).relu()
    lit = scene * light * (1 - shadow)
    blurred = functional.avg_pool2d(lit, 3, 1, 1, count_include_pad=False)
    grain = torch.randn_like(scene) * uniform(count, 0, 0.012)
    return (torch.lerp(lit, blurred, uniform(count, -0.4, 1).relu()) + grain).clamp(0, 1)


def render(glyphs: Tensor, camera: Camera) -> Tensor:
    """Glyphs of 0 to 255 become grey frames [count, 1, height, width] of 0 to 1, drawn with torch's generator."""
    u, v = paper_coordinates(len(glyphs), camera)
    paper = sheet(u, v, ink_coverage(glyphs / 255, u, v), camera)
    return photographed(held_up(paper, u, v, camera), camera)[:, None]
