"""The hub models as ONNX files, exported by PyTorch and kept between runs."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tests.support.python.command_line import BUILD

HUB_MODELS = [
    "timm/resnet18.a1_in1k",
    "timm/resnet50.a1_in1k",
    "timm/mobilenetv2_100.ra_in1k",
    "timm/mobilenetv3_small_100.lamb_in1k",
    "timm/efficientnet_b0.ra_in1k",
]


def add_cache_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cache", type=Path, default=BUILD / "checks" / "models", help="where exports are kept")


def cached(path: Path, write: Callable[[Path], object]) -> Path:
    """Has `write` make the file unless it is there. An interrupted run leaves no file under that name."""
    if not path.exists():
        print(f"Making {path}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial" + path.suffix)
        write(partial)
        partial.rename(path)
    return path


def exported(hub_name: str, cache: Path) -> Path:
    """The fp32 model at batch 1."""
    return cached(cache / hub_name / "fp32.onnx", lambda path: _export(hub_name, path))


def export_module(module: Any, input_shape: Sequence[int], path: Path) -> None:
    # PyTorch is imported where it is used: that takes seconds, and a run with a full cache does without it.
    import torch

    torch.onnx.export(module.eval(), (torch.zeros(input_shape),), path, input_names=["input"], dynamo=False)


def _export(hub_name: str, path: Path) -> None:
    import timm

    network = timm.create_model(f"hf-hub:{hub_name}", pretrained=True, exportable=True)
    export_module(network, (1, *network.pretrained_cfg["input_size"]), path)
