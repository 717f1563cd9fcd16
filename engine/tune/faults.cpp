#include "engine/tune/faults.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/graph/error.h"
#include "engine/quantize/edge_formats.h"

namespace layerscope {
namespace {

/// Under one scale, this many times the typical leaves the typical two bits of eight.
constexpr float kFaultRatio = 64;
/// Trained channels spread widely, but the loudest has others near it.
constexpr float kLoneRatio = 8;
/// While this much of a fault is left in a tensor, its readers inherit it.
constexpr float kInheritedRatio = 16;
constexpr float kDeadRatio = 1000;

/// The median of those that are not zero.
float typical_of(std::vector<float> sizes) {
  std::erase_if(sizes, [](float size) { return !(size > 0); });
  std::ranges::sort(sizes);
  return sizes.empty() ? 0 : sizes[(sizes.size() - 1) / 2];
}

std::optional<Explanation> find_lone_channel(std::vector<float> sizes, float ratio, const char* subject) {
  const float typical = typical_of(sizes);
  const auto loudest = std::ranges::max_element(sizes);
  const float largest = std::exchange(*loudest, 0.0F);
  if (largest <= ratio * typical || largest <= kLoneRatio * std::ranges::max(sizes)) return std::nullopt;
  return Explanation{Cause::OutlierRange, loudest - sizes.begin(),
                     concatenate(subject, " reaches ", times_text(largest / typical), " the range of a typical one")};
}

std::optional<Fault> find_tensor_fault(const ChannelStatistics* seen, float ratio = kFaultRatio) {
  // Probabilities and gates are uneven by design.
  if (seen == nullptr || (std::ranges::min(seen->minimum) >= 0 && std::ranges::max(seen->maximum) <= 1)) return {};
  std::optional<Explanation> found =
      find_lone_channel(magnitudes_of(seen->minimum, seen->maximum), ratio, "the channel");
  if (!found) found = find_rare_values(*seen, ratio);
  return found ? std::optional(Fault{*found}) : std::nullopt;
}

/// The rows of a convolution or dense layer.
struct Filters {
  std::vector<float> spreads;  ///< the deviation of each sum, if the inputs were independent
  std::vector<float> largest;  ///< weight of each
  std::vector<float> biases;
};

/// Empty for other layers, and where the statistics do not run along the layer's channels.
Filters filters_of(const Layer& layer, const ChannelStatistics* input) {
  const auto* convolution = std::get_if<op::Convolution>(&layer.operation);
  const auto* dense = std::get_if<op::Dense>(&layer.operation);
  if (input == nullptr || (convolution == nullptr && dense == nullptr)) return {};
  const Tensor& weights = *weights_of(layer.operation)[0]->tensor;
  const int64_t rows = weights.shape[0];
  const int64_t inputs = weights.shape[1];
  const int64_t groups = convolution != nullptr ? convolution->groups : 1;
  // A flattened map has one set of statistics for all of its values.
  std::vector<float> variances = input->variance;
  if (variances.size() == 1) variances.assign(inputs * groups, input->variance[0]);
  if (std::ssize(variances) != inputs * groups) return {};

  Filters filters{.biases = convolution != nullptr ? convolution->bias : dense->bias};
  const int64_t taps = std::ssize(weights.values) / rows / inputs;
  const float* weight = weights.values.data();
  for (int64_t row = 0; row < rows; ++row) {
    filters.largest.push_back(summarise_row({weight, static_cast<size_t>(inputs * taps)}).largest);
    double power = 0;
    for (const double variance : std::span(variances).subspan(row / (rows / groups) * inputs, inputs)) {
      for (int64_t tap = 0; tap < taps; ++tap, ++weight) power += variance * *weight * *weight;
    }
    filters.spreads.push_back(static_cast<float>(std::sqrt(power)));
  }
  return filters;
}

std::optional<Fault> find_dead_filter(const Filters& filters, const ChannelStatistics* output) {
  if (output == nullptr || output->mean.size() != filters.biases.size()) return std::nullopt;
  const float spread = typical_of(filters.spreads);
  const float weight = typical_of(filters.largest);
  const float range = typical_of(magnitudes_of(output->minimum, output->maximum));
  std::optional<Fault> worst;
  float least = range / 2;
  for (size_t row = 0; row < filters.biases.size(); ++row) {
    // A rectifier may take the bias away.
    const float lasting = std::min(std::abs(filters.biases[row]), std::abs(output->mean[row]));
    // Small weights may make up for a loud input, and a dead input is not the filter's fault.
    const bool dead = kDeadRatio * filters.spreads[row] < spread && kDeadRatio * filters.largest[row] < weight;
    if (!dead || lasting <= least) continue;
    least = lasting;
    worst = Fault{{Cause::DeadChannel, row,
                   concatenate("the filter is all but zero and has a bias of ", filters.biases[row],
                               ", where a typical channel reaches ", range)},
                  true};
  }
  return worst;
}

std::optional<Fault> find_own_fault(const Filters& filters, const ChannelStatistics* output) {
  if (std::optional<Fault> dead = find_dead_filter(filters, output)) return dead;
  if (std::optional<Fault> uneven = find_tensor_fault(output)) return uneven;
  // An activation that saturates hides a loud filter from the output.
  const std::optional<Explanation> loud =
      filters.spreads.empty() ? std::nullopt : find_lone_channel(filters.spreads, kFaultRatio, "the filter's sum");
  return loud ? std::optional(Fault{*loud, true}) : std::nullopt;
}

}  // namespace

std::map<int, Fault> find_faults(const Graph& graph, const Calibration& calibration) {
  const std::vector<std::string> keys = tensor_keys(graph);
  const auto statistics = [&](ValueId value) {
    const auto found = calibration.tensors.find(keys[value]);
    return found != calibration.tensors.end() ? &found->second : nullptr;
  };
  std::map<int, Fault> faults;
  std::vector<bool> follows_fault(graph.values.size());
  // What a layer only moves, such as the model's input, counts for the first layer that computes on it.
  std::vector<std::optional<Fault>> brought(graph.values.size());
  for (const Port& input : graph.inputs) brought[input.value] = find_tensor_fault(statistics(input.value));

  for (int index = 0; index < std::ssize(graph.layers); ++index) {
    const Layer& layer = graph.layers[index];
    const bool inherits = std::ranges::any_of(layer.inputs, [&](ValueId input) { return follows_fault[input]; });
    std::optional<Fault> fault;
    for (const ValueId input : layer.inputs) fault = fault ? fault : brought[input];
    const ValueId output = layer.outputs[0];
    if (moves_values(layer)) {
      brought[output] = fault;
      follows_fault[output] = inherits;
      continue;
    }
    if (!inherits && !fault) fault = find_own_fault(filters_of(layer, statistics(layer.inputs[0])), statistics(output));
    if (!inherits && fault) faults[index] = *fault;
    follows_fault[output] = (inherits || fault) && find_tensor_fault(statistics(output), kInheritedRatio);
  }
  return faults;
}

}  // namespace layerscope
