"""The engines under comparison, each reduced to a function that times some runs."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import openvino

from tests.benchmarks.quantised_peers import quantised_for_onnx_runtime, quantised_for_openvino
from tests.support.python.command_line import layerscope
from tests.support.python.hub_models import exported
from tests.support.python.onnx_runtime import open_session, seeded_inputs

WARM_UP_RUNS = 10

Timer = Callable[[int], float]
"""Warms up, runs that many times and returns the median in milliseconds."""


@dataclass(frozen=True)
class Case:
    hub_name: str
    precision: str
    threads: int


def layerscope_timer(case: Case, scratch: Path) -> Timer:
    # The saved recipe spares every round the calibration.
    recipe = scratch / "recipe.json"
    profile = ["profile", case.hub_name, "--threads", case.threads, "--no-error"]
    layerscope(*profile, "--runs", 1, "--precision", case.precision, "--save-recipe", recipe)
    return lambda runs: float(layerscope(*profile, "--runs", runs, "--recipe", recipe)["latency_ms"]["median"])


def onnx_runtime_timer(case: Case, cache: Path) -> Timer:
    model = exported(case.hub_name, cache)
    session = open_session(quantised_for_onnx_runtime(model) if case.precision == "int8" else model, case.threads)
    inputs = seeded_inputs(model)
    return _timer(lambda: session.run(None, inputs))


def openvino_timer(case: Case, cache: Path) -> Timer:
    model = exported(case.hub_name, cache)
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": case.threads,
        # Otherwise it leaves a sibling hardware thread idle, and runs float layers in bf16 where the processor can.
        "ENABLE_HYPER_THREADING": True,
        "INFERENCE_PRECISION_HINT": "f32",
    }
    path = quantised_for_openvino(model) if case.precision == "int8" else model
    request = openvino.Core().compile_model(path, "CPU", settings).create_infer_request()
    inputs = seeded_inputs(model)
    return _timer(lambda: request.infer(inputs, share_inputs=True, share_outputs=True))


def _timer(infer: Callable[[], object]) -> Timer:
    def once() -> float:
        start = time.perf_counter()
        infer()
        return (time.perf_counter() - start) * 1000

    return lambda runs: statistics.median([once() for _ in range(WARM_UP_RUNS + runs)][WARM_UP_RUNS:])
