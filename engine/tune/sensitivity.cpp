#include "engine/tune/sensitivity.h"

#include <cmath>

#include "engine/tune/judge.h"
#include "engine/tune/probes.h"

namespace layerscope {
namespace {

constexpr size_t kProbingSamples = 8;
constexpr int kProbedWeightBits = 4;
constexpr int kProbedInputBits = 6;

/// The integer width that is about as accurate.
double effective_bits(const NumberType& type, bool power_of_two) {
  // A float keeps its digits however small the value, where an integer spends some bits on the rare large ones.
  constexpr double kFloatAdvantage = 2.5;
  constexpr double kPowerOfTwoLoss = 2;
  constexpr double kFixedBitsInUse = 13;
  switch (type.kind) {
    case NumberType::Kind::Float32:
      return std::numeric_limits<double>::infinity();
    case NumberType::Kind::BFloat16:
      return 8 + kFloatAdvantage;
    case NumberType::Kind::Float16:
      return 11 + kFloatAdvantage;
    case NumberType::Kind::Fixed16:
      return kFixedBitsInUse - kPowerOfTwoLoss;
    default:
      return type.bits - (power_of_two ? kPowerOfTwoLoss : 0);
  }
}

double left_at(double bits) { return std::exp2(-2 * bits); }

Recipe named_layers_at(Recipe recipe, int weight_bits, int activation_bits) {
  for (auto& [name, precision] : recipe.layers) {
    precision = {NumberType::integer(weight_bits), NumberType::integer(activation_bits)};
  }
  return recipe;
}

}  // namespace

Sensitivity::Sensitivity(const Setup& setup, int threads, const Progress& progress)
    : layers_(setup.model->graph.layers.size()) {
  const Graph& graph = setup.model->graph;
  const Samples probed = probing_samples(setup.recipe.calibration->kept, kProbingSamples);
  Judge judge(setup.model, probed, threads);
  const Recipe narrow_weights = with_weights_fitted_alone(
      setup.model, named_layers_at(setup.recipe, kProbedWeightBits, 8), probed, threads, progress);
  const EdgeFormats narrow_inputs = assign_formats(graph, named_layers_at(setup.recipe, 8, kProbedInputBits));
  const std::vector<std::vector<int>> consumers = graph.consumers();

  std::map<ValueId, double> tensor_noise;
  for (int index = 0; index < std::ssize(graph.layers); ++index) {
    progress("Trying each layer alone", index, std::ssize(graph.layers));
    const Layer& layer = graph.layers[index];
    if (!setup.recipe.layers.contains(layer.name)) continue;
    if (!weights_of(layer.operation).empty()) {
      layers_[index].weights =
          judge.judge(weights_probe(graph, narrow_weights, index)).noise / left_at(kProbedWeightBits);
    }
    if (passes_codes_on(graph, narrow_inputs, index) && consumers[layer.inputs[0]].size() == 1) continue;

    for (size_t slot = 0; slot < layer.inputs.size(); ++slot) {
      const ValueId value = layer.inputs[slot];
      const Format& format = narrow_inputs.layers[index].inputs[slot].format;
      if (!format.has_codes() || graph.values[value].constant) continue;
      // A tensor's readers share its noise. One that only adds it as a residual takes what the others ask for.
      const auto others = std::ranges::count_if(consumers[value],
                                                [&](int reader) { return !is_residual(graph.layers[reader], value); });
      const bool residual = is_residual(layer, value);
      if (residual && others > 0) continue;
      if (!tensor_noise.contains(value))
        tensor_noise[value] = judge.judge(tensor_probe(value, format)).noise / left_at(format.bits);
      (residual ? layers_[index].residual : layers_[index].inputs) +=
          tensor_noise[value] / static_cast<double>(std::max<int64_t>(1, others));
    }
  }
}

double Sensitivity::noise(int layer, const Precision& precision) const {
  constexpr double kWinogradWeightBits = 6.7;
  double weight_bits = effective_bits(precision.weights, precision.power_of_two);
  if (precision.winograd) weight_bits = std::min(weight_bits, kWinogradWeightBits);
  // Below the probed width, the fitting runs out of room to make up for errors.
  if (weight_bits < kProbedWeightBits) weight_bits -= (kProbedWeightBits - weight_bits) / 5;
  const double input_bits = effective_bits(precision.activations, precision.power_of_two);
  const LayerNoise& own = layers_[layer];
  return own.weights * left_at(weight_bits) + own.inputs * left_at(input_bits) +
         own.residual * left_at(std::max(8.0, input_bits));
}

}  // namespace layerscope
