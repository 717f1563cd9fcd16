"""Keeps one model open in a peer and times it on request, as serve_timings.h does for Layerscope."""

import argparse
import ctypes
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from tests.benchmarks.workers import memory_bytes
from tests.support.python.command_line import BUILD, Array

Infer = Callable[[], object]


def noise(shape: Sequence[int]) -> Array:
    return np.random.default_rng(0).standard_normal(shape, np.float32)


# Each peer is imported by its own function, so that the others cost it neither time nor memory.


def open_onnx_runtime(model: Path, precision: str, threads: int, data: Array) -> Infer:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    binding = session.io_binding()
    binding.bind_cpu_input(session.get_inputs()[0].name, data)
    for port in session.get_inputs()[1:]:
        binding.bind_ortvalue_input(port.name, onnxruntime.OrtValue.ortvalue_from_numpy(noise(port.shape)))
    binding.bind_output(session.get_outputs()[0].name)
    return lambda: session.run_with_iobinding(binding)


def open_openvino(model: Path, precision: str, threads: int, data: Array) -> Infer:
    import openvino

    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
        # Otherwise it leaves a sibling hardware thread idle, and runs float layers in bf16 where the processor can.
        "ENABLE_HYPER_THREADING": True,
        "INFERENCE_PRECISION_HINT": "bf16" if precision == "bf16" else "f32",
    }
    request = openvino.Core().compile_model(model, "CPU", settings).create_infer_request()
    request.set_input_tensor(0, openvino.Tensor(data))
    for tensor in request.input_tensors[1:]:
        tensor.data[:] = noise(tensor.data.shape)
    return lambda: request.infer(share_outputs=True)


def open_ncnn(model: Path, precision: str, threads: int, data: Array) -> Infer:
    import ncnn

    network = ncnn.Net()
    network.opt.num_threads = threads
    network.opt.use_vulkan_compute = False
    network.opt.use_fp16_packed = network.opt.use_fp16_storage = network.opt.use_fp16_arithmetic = False
    network.opt.use_bf16_storage = precision == "bf16"
    if network.load_param(str(model)) != 0 or network.load_model(str(model.with_suffix(".bin"))) != 0:
        sys.exit(f"ncnn cannot read {model}")
    picture = ncnn.Mat(data[0]).clone()

    def infer() -> object:
        extractor = network.create_extractor()
        extractor.input("in0", picture)
        status, output = extractor.extract("out0")
        if status != 0:
            sys.exit(f"ncnn cannot run {model}")
        return output

    return infer


PEERS = {"ONNX Runtime": open_onnx_runtime, "OpenVINO": open_openvino, "ncnn": open_ncnn}


def hold_to_avx2() -> None:
    hide = ctypes.CDLL(str(BUILD / "tests" / "libhide_avx512.so")).hide_avx512
    hide.restype = ctypes.c_bool
    if not hide():
        sys.exit("The peers cannot be held to AVX2: this processor or kernel does not trap CPUID")


def time_runs(infer: Infer, seconds: float, fewest: int) -> list[float]:
    end = time.perf_counter() + seconds
    milliseconds: list[float] = []
    while (start := time.perf_counter()) < end or len(milliseconds) < fewest:
        infer()
        milliseconds.append((time.perf_counter() - start) * 1000)
    return milliseconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("model", type=Path)
    parser.add_argument("precision")
    parser.add_argument("threads", type=int)
    parser.add_argument("isa", choices=["", "avx2"])
    parser.add_argument("shape", type=int, nargs="+")
    parser.add_argument("--input", type=Path, help="an array of that shape, in place of noise")
    arguments = parser.parse_args()
    if arguments.isa:
        hold_to_avx2()
    data = np.load(arguments.input) if arguments.input else noise(arguments.shape)
    interpreter_bytes = memory_bytes("self", "VmRSS")
    infer = PEERS[arguments.peer](arguments.model, arguments.precision, arguments.threads, data)
    infer()
    print(interpreter_bytes, flush=True)
    for line in sys.stdin:
        seconds, fewest = line.split()
        print(*time_runs(infer, float(seconds), int(fewest)), flush=True)


if __name__ == "__main__":
    main()
