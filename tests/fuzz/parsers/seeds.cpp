#include "tests/fuzz/parsers/seeds.h"

#include <algorithm>

#include "engine/arrays/npy.h"
#include "engine/arrays/safetensors.h"
#include "engine/graph/error.h"
#include "engine/onnx/import_onnx.h"
#include "engine/platform/files.h"
#include "engine/report/report.h"
#include "engine/simulate/target_file.h"

namespace layerscope::testing::seeds {
namespace {

using std::filesystem::path;

constexpr const char* kOnnxTestData = "/usr/share/libonnx-testdata/data";
constexpr uintmax_t kLargestOnnxSeed = 4096;

Tensor small_tensor() { return {{2, 3}, {0, 1, -2, 3.5, 4, 100}}; }

bool imports(const path& file) {
  try {
    import_onnx(file);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Files onnx(const path& /*scratch*/) {
  Files files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(kOnnxTestData)) {
    if (entry.path().extension() != ".onnx" || entry.file_size() > kLargestOnnxSeed) continue;
    if (imports(entry.path())) files.push_back(read_file(entry.path()));
  }
  std::ranges::sort(files);
  return files;
}

Files npy(const path& scratch) {
  Files files;
  for (const DataType type : {DataType::Float32, DataType::Float16, DataType::UInt8, DataType::Int64}) {
    write_npy(scratch, small_tensor(), type);
    files.push_back(read_file(scratch));
  }
  return files;
}

Files safetensors(const path& scratch) {
  write_safetensors(scratch, {{"a", small_tensor()}, {"b", small_tensor()}}, {{"format", "pt"}},
                    {{"b", DataType::Int8}});
  return {read_file(scratch)};
}

Files descriptions(const path& /*scratch*/) {
  return {R"({"version": 1, "inputs": {"image": ["batch", 3, 8, 8]}, "parameters": {"depth": 2},
  "preprocessing": {"fit": "squash", "mean": [0.5, 0.5, 0.5]}, "labels": ["a", "b"],
  "blocks": {"unit": {"parameters": {"width": null, "stride": 1}, "layers": [
    {"type": "conv", "name": "c${index + 1}", "outputs": "$width * 2", "kernel": 3, "stride": "$stride", "padding": "same",
     "batch_norm": "bn", "activation": {"type": "leaky_relu", "slope": 0.1}},
    {"type": "add", "with": "input", "if": "$stride == 1 && $width * 2 == $input_channels"}]}},
  "layers": [{"type": "unit", "name": "stage", "repeat": "$depth", "width": 2, "first": {"stride": 2}},
    {"type": "max_pool", "kernel": 2, "round_up": true}, {"type": "lrn", "size": 3},
    {"type": "dense", "outputs": 2, "weight_format": "int4"}, {"type": "softmax"}]})",
          R"({"version": 1, "inputs": {"x": [1, 4, 6]}, "layers": [
    {"type": "lstm", "outputs": 3, "direction": "both"}, {"type": "gru", "outputs": 4, "carry": true},
    {"type": "layer_norm"}, {"type": "transpose", "order": [0, 2, 1]}, {"type": "pad", "padding": 1, "mode": "reflect"},
    {"type": "slice", "axis": 2, "start": 1, "end": -1, "step": 2}, {"type": "reshape", "shape": [1, 2, 2, -1]},
    {"type": "upsample", "scale": 2, "mode": "bilinear"}, {"type": "conv_transpose", "outputs": 2, "kernel": 2},
    {"type": "split", "name": "s", "parts": 2}, {"type": "concat", "from": ["s.1", "s.0"]},
    {"type": "repeat", "axis": 1, "times": 2}, {"type": "gather", "axis": 1, "indices": [0, 3]},
    {"type": "reduce", "operation": "mean", "axis": [2, 3], "format": {"type": "uint8", "scale": 0.1, "zero": 3}}]})"};
}

Files labels(const path& /*scratch*/) {
  return {"cat\r\ndog\r\n",    "n01440764 tench, Tinca tinca\nn01443537 goldfish\n",
          "0: cat\n1: dog\n",  "name;id\ncat;0\ndog;1\n",
          R"(["cat", "dog"])", R"({"0": ["n01440764", "tench"], "1": ["n01443537", "goldfish"]})"};
}

Files recipes(const path& /*scratch*/) {
  return {R"({"version": 1, "precision": "w4a8", "model": {"name": "digits"},
  "layers": {"conv1": "fp32", "conv2": "int4/fp16", "conv3": "fx16:wfrac=12:afrac=8:shift=10", "scores": "binary"},
  "preprocessing": {"fit": "squash", "mean": 0.5, "deviation": [1, 1, 1]}})"};
}

Files targets(const path& /*scratch*/) {
  Files files{to_json(open_target(kDefaultTarget))};
  for (const std::string& preset : target_presets()) files.push_back(to_json(open_target(preset)));
  return files;
}

Files scalesim_configurations(const path& /*scratch*/) {
  return {
      "[general]\nrun_name = small\n\n[architecture_presets]\nArrayHeight: 12\nArrayWidth: 14\n"
      "IfmapSramSzkB: 108\nFilterSramSzkB: 108\nOfmapSramSzkB: 108\nBandwidth : 10\nDataflow : ws\n\n"
      "[run_presets]\nInterfaceBandwidth: USER\n"};
}

Files topologies(const path& /*scratch*/) {
  return {
      "Layer name, IFMAP Height, IFMAP Width, Filter Height, Filter Width, Channels, Num Filter, Strides,\n"
      "Conv1, 32, 32, 5, 5, 3, 16, 2,\nDP1, 14, 14, 3, 3, 16, 1, 1,\n",
      "Layer,M,N,K,\r\nfirst,16,32,64,\r\n"};
}

Files reports(const path& /*scratch*/) {
  Report report;
  report.latency = {2, 3, 10};
  report.layers = {{.name = "conv", .latency = report.latency}};
  report.output_sqnr_db = 30;
  return {to_json(report)};
}

}  // namespace layerscope::testing::seeds
