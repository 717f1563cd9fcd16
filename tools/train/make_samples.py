"""Writes the frames that play when there is no camera: python -m tools.train.make_samples"""

from pathlib import Path

import numpy as np
import torch
from PIL import Image

from tools.train.glyphs import font_digit, make_glyphs, stroke_digit
from tools.train.scenes import Camera, render

FOLDER = Path(__file__).resolve().parents[2] / "resources" / "samples" / "digits"
CAMERA = Camera(240, 320, narrowing=(0.7, 0.8), digit_height=(0.4, 0.7), light_on_dark_share=0, backgrounds=28)
GLYPH_SIDE = 160
SEED = 7


def save_frame(frame: torch.Tensor, path: Path) -> None:
    """Brightens it as a camera's automatic exposure would."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((frame[0] * 235 / frame.max()).byte().numpy()).save(path, quality=85)


def main() -> None:
    torch.manual_seed(SEED)
    glyphs = make_glyphs([stroke_digit, font_digit], 20, GLYPH_SIDE, np.random.default_rng(SEED))
    chosen = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 15]
    for index, frame in zip(chosen, render(torch.from_numpy(glyphs[chosen]), CAMERA), strict=True):
        name = f"{index % 10}-{'written' if index < 10 else 'printed'}.jpg"
        save_frame(frame, FOLDER / name)


if __name__ == "__main__":
    main()
