"""Model files made by each peer's own tool. int8 ones are calibrated on noise, since ranges do not change a time."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.python.command_line import Array
from tests.support.python.hub_models import cached
from tests.support.python.onnx_runtime import seeded_inputs

CALIBRATION_SAMPLES = 2


class _SampleReader:
    """What ONNX Runtime's calibration reads from."""

    def __init__(self, model: Path) -> None:
        self._samples = iter(_samples(model))

    def get_next(self) -> dict[str, Array] | None:
        return next(self._samples, None)


def quantised_for_onnx_runtime(model: Path) -> Path:
    def write(path: Path) -> None:
        from onnxruntime import quantization

        with tempfile.TemporaryDirectory() as folder:
            prepared = Path(folder) / "prepared.onnx"
            quantization.quant_pre_process(model, prepared, skip_symbolic_shape=True)
            quantization.quantize_static(
                prepared,
                path,
                _SampleReader(model),
                quant_format=quantization.QuantFormat.QDQ,
                per_channel=True,
                activation_type=quantization.QuantType.QUInt8,
                weight_type=quantization.QuantType.QInt8,
            )

    return cached(model.with_name("int8-onnxruntime.onnx"), write)


def dynamically_quantised_for_onnx_runtime(model: Path) -> Path:
    """Its only int8 for recurrent layers; it leaves a GRU in fp32."""

    def write(path: Path) -> None:
        from onnxruntime import quantization

        quantization.quantize_dynamic(model, path, weight_type=quantization.QuantType.QInt8)

    return cached(model.with_name("int8-dynamic-onnxruntime.onnx"), write)


def quantised_for_openvino(model: Path) -> Path:
    path = model.with_name("int8-openvino.xml")

    def write(partial: Path) -> None:
        import nncf
        import openvino

        samples = nncf.Dataset(_samples(model))
        quantised = nncf.quantize(openvino.Core().read_model(model), samples, subset_size=CALIBRATION_SAMPLES)
        openvino.serialize(quantised, partial, path.with_suffix(".bin"))

    return cached(path, write)


def converted_for_ncnn(model: Path) -> Path:
    """The `.param` file; the weights are beside it."""
    path = model.with_name("ncnn.param")

    def write(partial: Path) -> None:
        # pnnx leaves a dozen files beside its input.
        with tempfile.TemporaryDirectory() as folder:
            command = [str(Path(sys.executable).with_name("pnnx")), shutil.copy(model, folder), "fp16=0"]
            outputs = [f"ncnnparam={partial.resolve()}", f"ncnnbin={path.with_suffix('.bin').resolve()}"]
            subprocess.run(command + outputs, cwd=folder, check=True, capture_output=True)

    return cached(path, write)


def _samples(model: Path) -> list[dict[str, Array]]:
    return [seeded_inputs(model, seed) for seed in range(CALIBRATION_SAMPLES)]
