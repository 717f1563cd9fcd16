"""The command that starts each engine's worker, and the files that it needs."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.networks import STACK, Network, input_file
from tests.benchmarks.peer_files import converted_for_ncnn, quantised_for_onnx_runtime, quantised_for_openvino
from tests.support.python.command_line import BUILD, layerscope
from tests.support.python.hub_models import cached

OURS = "Layerscope"
TUNED = "tuned"
TUNED_MAX_DROP = 1

# ncnn's int8 needs tools that its Python package lacks.
PEERS_AT = {
    "fp32": ["ONNX Runtime", "OpenVINO", "ncnn"],
    "bf16": ["OpenVINO", "ncnn"],
    "int8": ["ONNX Runtime", "OpenVINO"],
}


class Entrant(NamedTuple):
    engine: str
    precision: str


@dataclass(frozen=True)
class Engines:
    cache: Path
    recipes: Path
    calibration: Path | None
    isa: str  # empty for the best

    def has_bf16(self) -> bool:
        flags = Path("/proc/cpuinfo").read_text().split()
        return not self.isa and any(flag in flags for flag in ("avx512_bf16", "amx_bf16", "bf16"))

    def command(self, network: Network, entrant: Entrant, threads: int) -> list[object]:
        data = input_file(network, self.cache)
        if entrant.engine == OURS:
            recipe = self._recipe(network, entrant.precision)
            return [BUILD / "bin" / "benchmark_worker", network.model(self.cache), recipe, threads, self.isa, data]
        worker = [sys.executable, "-P", "-m", "tests.benchmarks.peer_worker", entrant.engine]
        settings = [entrant.precision, threads, self.isa, *network.input_shape, "--input", data]
        return [*worker, self._peer_file(network, entrant), *settings]

    def _peer_file(self, network: Network, entrant: Entrant) -> Path:
        model = network.onnx(self.cache)
        if entrant.engine == "ncnn":
            return converted_for_ncnn(model)
        if entrant.precision != "int8":
            return model
        return quantised_for_openvino(model) if entrant.engine == "OpenVINO" else quantised_for_onnx_runtime(model)

    def _recipe(self, network: Network, precision: str) -> Path:
        """Saved once, so that no later run calibrates."""
        model = network.model(self.cache)
        calibration = ["--calibration", self.calibration] if self.calibration and network != STACK else []

        def write(path: Path) -> None:
            if precision == TUNED:
                layerscope("tune", model, "--max-drop", TUNED_MAX_DROP, *calibration, "--out", path)
                return
            profile = ["profile", model, "--runs", 1, "--no-error"]
            # Fitting the weights would take minutes, and changes no time.
            profile += ["--rounding", "nearest"]
            choice: list[object] = ["--precision", precision]
            if network == STACK:
                # `--precision` would keep the first and last layers at 8 bits.
                names = [row["name"] for row in layerscope(*profile)["layers"] if row["macs"] > 0]
                path.write_text(json.dumps({"version": 1, "layers": dict.fromkeys(names, precision)}))
                choice = ["--recipe", path]
            layerscope(*profile, *choice, *calibration, "--save-recipe", path)

        return cached(self.recipes / network.name / f"{precision.replace('/', '_')}.json", write)
