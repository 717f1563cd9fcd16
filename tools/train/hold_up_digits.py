"""Makes a test folder for `layerscope-cli evaluate`: python -m tools.train.hold_up_digits MNIST_FOLDER OUT_FOLDER

Each light-on-dark picture in the class sub-folders becomes a camera frame of that digit, dark on paper.
"""

import argparse
from pathlib import Path

import torch
from PIL import Image

from tools.train.glyphs import centred
from tools.train.make_samples import CAMERA, GLYPH_SIDE, save_frame
from tools.train.scenes import render


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    for path in sorted(arguments.source.glob("*/*.png")):
        ink = Image.open(path).convert("L").resize((GLYPH_SIDE, GLYPH_SIDE), Image.Resampling.BICUBIC)
        frame = render(torch.tensor(centred(ink, GLYPH_SIDE))[None], CAMERA)[0]
        save_frame(frame, arguments.out / path.parent.name / f"{path.stem}.jpg")


if __name__ == "__main__":
    main()
