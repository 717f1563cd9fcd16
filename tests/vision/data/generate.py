"""Writes this folder's files with Pillow, torchvision and timm, which the tests of engine/vision compare against."""

import zlib
from pathlib import Path

import numpy as np
from PIL import Image
from timm.data.transforms_factory import transforms_imagenet_eval

HERE = Path(__file__).parent

# Source width and height, input width and height, crop fraction. None is so tall that Pillow 13 swaps its passes.
SIZES = [
    (1920, 1080, 224, 224, 0.95),
    (341, 256, 224, 224, 0.875),
    (383, 500, 224, 224, 0.95),
    (25, 31, 48, 48, 1.0),
    (320, 240, 28, 28, 1.0),
    (32, 32, 32, 32, 1.0),
    (301, 200, 96, 32, 0.9),
    (1, 7, 5, 5, 0.8),
]


def noise(width: int, height: int) -> Image.Image:
    """The same picture as noise_picture() in pictures.h."""
    index = np.arange(width * height * 3, dtype=np.uint32)
    levels = (index * index * np.uint32(2654435761)) >> np.uint32(24)
    return Image.fromarray(levels.astype(np.uint8).reshape(height, width, 3))


def write_resize_checksums() -> None:
    lines = []
    for source_width, source_height, width, height, fraction in SIZES:
        for fit in ("center", "squash"):
            for interpolation in ("nearest", "bilinear", "bicubic"):
                transform = transforms_imagenet_eval(
                    (height, width), crop_pct=fraction, crop_mode=fit, interpolation=interpolation, normalize=False
                )
                pixels = transform(noise(source_width, source_height)).permute(1, 2, 0).numpy()
                fields = (source_width, source_height, width, height, fraction, fit, interpolation)
                lines.append(" ".join(map(str, (*fields, zlib.adler32(pixels.tobytes())))) + "\n")
    (HERE / "resize_checksums.txt").write_text("".join(lines))


def write_pictures() -> None:
    """Each is 32 by 16 when upright, with a red (or dark) left half and a white right half."""
    picture = Image.new("RGB", (32, 16), "white")
    picture.paste((255, 0, 0), (0, 0, 16, 16))
    exif = Image.Exif()
    exif[0x0112] = 6
    for name in ("rotated.jpg", "rotated.png"):
        picture.transpose(Image.Transpose.ROTATE_90).save(HERE / name, exif=exif)
    picture.convert("CMYK").save(HERE / "cmyk.jpg")
    picture.save(HERE / "progressive.jpg", progressive=True)

    left = np.arange(32)[None, :].repeat(16, axis=0) < 16
    alpha = Image.fromarray(np.where(left, 255, 0).astype(np.uint8))
    for name, mode in (("alpha.png", "RGB"), ("grey_alpha.png", "L")):
        translucent = Image.new("RGB", (32, 16), "red").convert(mode)
        translucent.putalpha(alpha)
        translucent.save(HERE / name)
    Image.fromarray(np.where(left, 76 * 257, 65535).astype(np.uint16)).save(HERE / "grey_16_bits.png")
    picture.convert("P").save(HERE / "palette.png")


if __name__ == "__main__":
    write_resize_checksums()
    write_pictures()
