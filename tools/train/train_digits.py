"""Trains a bundled digit network on one core: python -m tools.train.train_digits digits|digits-binary"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from tools.train.glyphs import font_digit, make_glyphs, mnist_digit, stroke_digit
from tools.train.networks import SIDE, BinaryConv, EdgeConv, Sign, binary_network, float_network, stored_tensors
from tools.train.scenes import Camera, render

FOLDER = Path(__file__).resolve().parents[2] / "resources" / "models"
CAMERA = Camera(SIDE, SIDE)
GLYPH_SIDE = 48
BATCH = 64
SEED = 1


@dataclass(frozen=True)
class Schedule:
    network: Callable[[], nn.Sequential]
    steps: int
    filter_rate: float


SCHEDULES = {
    "digits": Schedule(float_network, steps=8000, filter_rate=0.06),
    "digits-binary": Schedule(binary_network, steps=6000, filter_rate=0.02),
}


class OrthogonalMomentum:
    """Muon: momentum steps made orthogonal, on filters of constant norm. It needs far fewer steps than Adam."""

    def __init__(self, filters: list[Tensor]) -> None:
        self.velocities = {weight: torch.zeros_like(weight) for weight in filters}

    def step(self, rate: float) -> None:
        for weight, velocity in self.velocities.items():
            assert weight.grad is not None
            velocity.mul_(0.9).add_(weight.grad)
            direction = (weight.grad + 0.9 * velocity).flatten(1).bfloat16()
            direction /= direction.norm() + 1e-7
            for _ in range(3):
                gram = direction @ direction.T
                direction = 3.4445 * direction + (-4.775 * gram + 2.0315 * gram @ gram) @ direction
            weight.mul_(len(weight) ** 0.5 / weight.norm()).sub_(direction.view(weight.shape), alpha=rate)


def batch(glyphs: Tensor) -> tuple[Tensor, Tensor]:
    """Frames and target probabilities. The first sheet is blank and has no favourite, as an empty room should not."""
    chosen = torch.randint(len(glyphs), (BATCH,))
    ink, targets = glyphs[chosen], functional.one_hot(chosen % 10, 10).float()
    ink[0], targets[0] = 0, 0.1
    return render(ink, CAMERA), targets


def train(network: nn.Sequential, schedule: Schedule, glyphs: Tensor) -> None:
    filters = [layer.weight for layer in network if isinstance(layer, nn.Conv2d) and not isinstance(layer, EdgeConv)]
    muon = OrthogonalMomentum(list(filters))
    adam = torch.optim.Adam([weight for weight in network.parameters() if weight not in muon.velocities], fused=True)
    mean_loss = 0.0
    for step in range(schedule.steps):
        done = step / schedule.steps
        pace = min(1, (step + 1) / 50) * (1 - done)
        adam.param_groups[0]["lr"] = 0.01 * pace
        Sign.softness = max(0, 1 - done / 0.6)
        BinaryConv.softness = 2 * max(0, 1 - done / 0.75)
        frames, targets = batch(glyphs)
        with torch.autocast("cpu", torch.bfloat16):
            loss = functional.cross_entropy(network(frames).float(), targets, label_smoothing=0.02)
        network.zero_grad()
        torch.autograd.backward(loss)
        adam.step()
        with torch.no_grad():
            muon.step(schedule.filter_rate * pace)
        mean_loss += loss.item() / 250
        if step % 250 == 249:
            print(f"step {step + 1}: loss {mean_loss:.3f} after {time.process_time():.0f} s", flush=True)
            mean_loss = 0


def settle_batch_norms(network: nn.Sequential, glyphs: Tensor) -> None:
    """Takes their statistics again in fp32, over more frames than the running means remember."""
    torch.optim.swa_utils.update_bn((batch(glyphs) for _ in range(60)), network)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=SCHEDULES)
    name = parser.parse_args().name
    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    sources = [mnist_digit, stroke_digit, mnist_digit, font_digit, mnist_digit]
    glyphs = torch.from_numpy(make_glyphs(sources, 25000, GLYPH_SIDE, np.random.default_rng(SEED)))
    network = SCHEDULES[name].network()
    for layer in network:
        if isinstance(layer, nn.Conv2d):
            layer.weight.data = layer.weight.data.to(memory_format=torch.channels_last)
    train(network, SCHEDULES[name], glyphs)
    settle_batch_norms(network, glyphs)
    save_file(stored_tensors(network), FOLDER / f"{name}.safetensors")


if __name__ == "__main__":
    main()
