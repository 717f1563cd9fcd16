#include "engine/workflow/ranges_file.h"

#include <array>

#include "engine/arrays/safetensors.h"
#include "engine/graph/error.h"
#include "engine/hub/sha256.h"

namespace layerscope {
namespace {

/// The rows of each stored tensor; its columns are the channels.
constexpr std::array kStatisticRows{&ChannelStatistics::minimum, &ChannelStatistics::maximum, &ChannelStatistics::mean,
                                    &ChannelStatistics::variance};

Tensor as_rows(const ChannelStatistics& statistics) {
  Tensor tensor{{std::ssize(kStatisticRows), std::ssize(statistics.minimum)}, {}};
  for (const auto row : kStatisticRows) {
    tensor.values.insert(tensor.values.end(), (statistics.*row).begin(), (statistics.*row).end());
  }
  return tensor;
}

std::string tensor_hash(const Tensor& tensor) {
  const std::span bytes = std::as_bytes(std::span(tensor.values));
  return sha256_of({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace

std::string weights_hash(const Graph& graph) {
  std::string hashes;
  for (const Layer& layer : graph.layers) {
    for (const op::Weights* weights : weights_of(layer.operation)) hashes += tensor_hash(*weights->tensor);
  }
  return sha256_of(hashes);
}

std::string ranges_hash(const Calibration& calibration) {
  std::string hashes;
  for (const auto& [key, statistics] : calibration.tensors) hashes += key + tensor_hash(as_rows(statistics));
  return sha256_of(hashes);
}

void write_ranges(const std::filesystem::path& path, const Calibration& calibration) {
  std::map<std::string, Tensor> tensors;
  for (const auto& [key, statistics] : calibration.tensors) tensors[key] = as_rows(statistics);
  write_safetensors(path, tensors, {{"version", "1"}, {"rows", "minimum, maximum, mean, variance"}});
}

Calibration read_ranges(const std::filesystem::path& path) {
  const SafetensorsFile file(path);
  Calibration calibration;
  for (const auto& [key, entry] : file.entries()) {
    if (entry.shape.size() != 2 || entry.shape[0] != kStatisticRows.size()) {
      refuse(path.string(), " holds no activation ranges: '", key, "' is ", to_string(entry.shape));
    }
    const Tensor tensor = file.read(key);
    auto first = tensor.values.begin();
    for (const auto row : kStatisticRows) {
      (calibration.tensors[key].*row).assign(first, first + entry.shape[1]);
      first += entry.shape[1];
    }
  }
  return calibration;
}

}  // namespace layerscope
