#include "engine/workflow/recipe_arrays.h"

#include <array>

#include "engine/arrays/safetensors.h"
#include "engine/graph/error.h"
#include "engine/hub/sha256.h"
#include "engine/quantize/weight_rounding.h"

namespace layerscope {
namespace {

// An array's name is one of these followed by a tensor's key or a layer's name.
const std::string kStatistics = "statistics/";
const std::string kHistogram = "histogram/";
const std::string kObservations = "observations/";
const std::string kCodes = "codes/";
const std::string kRows = "scales and bias corrections/";
const std::string kGrid = "bits, winograd, fraction bits/";
const std::string kInputScales = "input scales/";

constexpr std::array kStatisticRows{&ChannelStatistics::minimum,        &ChannelStatistics::maximum,
                                    &ChannelStatistics::mean,           &ChannelStatistics::variance,
                                    &ChannelStatistics::second_minimum, &ChannelStatistics::second_maximum};
constexpr std::array kHistogramRows{&Histogram::centres, &Histogram::shares};
constexpr std::array kPackedRows{&PackedWeights::scales, &PackedWeights::mean_errors};

Tensor as_vector(std::vector<float> values) { return {{std::ssize(values)}, std::move(values)}; }

template <typename Owner, typename Rows>
Tensor as_rows(const Owner& owner, const Rows& rows) {
  Tensor tensor{{std::ssize(rows), std::ssize(owner.*rows[0])}};
  for (const auto row : rows) tensor.values.insert(tensor.values.end(), (owner.*row).begin(), (owner.*row).end());
  return tensor;
}

const Tensor& array_named(const NamedTensors& arrays, const std::string& name) {
  const auto found = arrays.find(name);
  if (found == arrays.end() || found->second.values.empty()) refuse("its array \"", name, "\" is missing");
  return found->second;
}

template <typename Owner, typename Rows>
void restore_rows(const NamedTensors& arrays, const std::string& name, const Rows& rows, Owner& owner) {
  const Tensor& tensor = array_named(arrays, name);
  if (tensor.shape.size() != 2 || tensor.shape[0] != std::ssize(rows)) {
    refuse("its array \"", name, "\" is ", to_string(tensor.shape), ", and should have ", rows.size(), " rows");
  }
  auto first = tensor.values.begin();
  for (const auto row : rows) {
    (owner.*row).assign(first, first + tensor.shape[1]);
    first += tensor.shape[1];
  }
}

FittedWeights restore_fitted(const NamedTensors& arrays, const Layer& layer) {
  FittedWeights fitted;
  auto& [grid, packed] = fitted;
  const std::vector<float>& settings = array_named(arrays, kGrid + layer.name).values;
  packed.bits = grid.bits = static_cast<int>(std::clamp(settings[0], 1.0F, 16.0F));
  grid.winograd = settings.size() > 1 && settings[1] != 0;
  if (settings.size() > 2) grid.fraction_bits = static_cast<int>(settings[2]);
  if (arrays.contains(kInputScales + layer.name)) grid.input_scales = arrays.at(kInputScales + layer.name).values;
  const std::vector<float>& bytes = array_named(arrays, kCodes + layer.name).values;
  packed.codes.assign(bytes.begin(), bytes.end());
  restore_rows(arrays, kRows + layer.name, kPackedRows, packed);

  const std::vector<const op::Weights*> weights = weights_of(layer.operation);
  const auto* convolution = std::get_if<op::Convolution>(&layer.operation);
  const auto suits = [&](const Tensor& tensor) {
    const int64_t channels = tensor.shape[1] * (convolution != nullptr ? convolution->groups : 1);
    return fitted.packed.codes.size() == empty_packing(tensor, fitted.grid.bits).codes.size() &&
           std::ssize(fitted.packed.scales) == tensor.shape[0] &&
           (fitted.grid.input_scales.empty() || std::ssize(fitted.grid.input_scales) == channels);
  };
  if (weights.size() != 1 || !suits(*weights[0]->tensor)) {
    refuse("its fitted weights do not suit the layer \"", layer.name, '"');
  }
  return fitted;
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

std::string arrays_hash(const NamedTensors& arrays) {
  std::string hashes;
  for (const auto& [name, tensor] : arrays) hashes += name + tensor_hash(tensor);
  return sha256_of(hashes);
}

NamedTensors arrays_of(const Recipe& recipe) {
  NamedTensors arrays;
  for (const auto& [key, statistics] : recipe.calibration->tensors) {
    arrays[kStatistics + key] = as_rows(statistics, kStatisticRows);
    arrays[kHistogram + key] = as_rows(statistics.histogram, kHistogramRows);
    arrays[kObservations + key] = as_vector({statistics.observations});
  }
  for (const auto& [layer, fitted] : recipe.fitted) {
    const auto& [grid, packed] = *fitted;
    std::vector settings{static_cast<float>(grid.bits), grid.winograd ? 1.0F : 0.0F};
    if (grid.fraction_bits) settings.push_back(static_cast<float>(*grid.fraction_bits));
    arrays[kGrid + layer] = as_vector(std::move(settings));
    if (!grid.input_scales.empty()) arrays[kInputScales + layer] = as_vector(grid.input_scales);
    arrays[kCodes + layer] = as_vector({packed.codes.begin(), packed.codes.end()});
    arrays[kRows + layer] = as_rows(packed, kPackedRows);
  }
  return arrays;
}

void restore_arrays(const NamedTensors& arrays, const Graph& graph, Calibration& calibration, Recipe& recipe) {
  for (const auto& [name, tensor] : arrays) {
    if (!name.starts_with(kStatistics)) continue;
    const std::string key = name.substr(kStatistics.size());
    ChannelStatistics& statistics = calibration.tensors[key];
    restore_rows(arrays, name, kStatisticRows, statistics);
    restore_rows(arrays, kHistogram + key, kHistogramRows, statistics.histogram);
    statistics.observations = array_named(arrays, kObservations + key).values[0];
  }
  for (const Layer& layer : graph.layers) {
    if (!arrays.contains(kCodes + layer.name)) continue;
    recipe.fitted[layer.name] = std::make_shared<const FittedWeights>(restore_fitted(arrays, layer));
  }
}

void write_arrays(const std::filesystem::path& path, const NamedTensors& arrays) {
  std::map<std::string, DataType> types;
  for (const auto& [name, tensor] : arrays) {
    if (name.starts_with(kCodes)) types[name] = DataType::UInt8;
  }
  write_safetensors(path, arrays, {{"version", "1"}}, types);
}

NamedTensors read_arrays(const std::filesystem::path& path) {
  const SafetensorsFile file(path);
  NamedTensors arrays;
  for (const auto& [name, entry] : file.entries()) arrays[name] = file.read(name);
  return arrays;
}

}  // namespace layerscope
