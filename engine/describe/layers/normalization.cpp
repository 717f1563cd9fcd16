#include <cmath>

#include "engine/describe/layers/catalog.h"
#include "engine/describe/layers/window.h"

namespace layerscope::describe {
namespace {

constexpr double kDefaultEpsilon = 1e-5;

/// The gain and bias of a normalisation. Where the weights have none, they are 1 and 0.
std::pair<std::vector<float>, std::vector<float>> gain_and_bias(const LayerBuilder& layer, int64_t count) {
  std::vector<float> gain = layer.optional_vector("weight", "weight", count, 1);
  std::vector<float> bias = layer.optional_vector("bias", "bias", count, 0);
  gain.resize(count, 1);
  bias.resize(count, 0);
  return {std::move(gain), std::move(bias)};
}

ValueId build_scale_shift(const LayerBuilder& layer) {
  const int axis = layer.axis("axis", 1);
  auto [scale, shift] = gain_and_bias(layer, layer.shape()[axis]);
  return layer.add("scale and shift", op::ScaleShift{axis, std::move(scale), std::move(shift)});
}

ValueId build_batch_norm(const LayerBuilder& layer) {
  const int axis = layer.axis("axis", 1);
  const int64_t channels = layer.shape()[axis];
  const std::vector<float> mean = layer.vector("mean", "running_mean", channels, 0);
  const std::vector<float> variance = layer.vector("variance", "running_var", channels, 1);
  const double epsilon = layer.number("epsilon", kDefaultEpsilon);
  auto [scale, shift] = gain_and_bias(layer, channels);
  for (int64_t channel = 0; channel < channels; ++channel) {
    if (!(variance[channel] + epsilon > 0)) refuse("the variance of channel ", channel, " is ", variance[channel]);
    const double factor = scale[channel] / std::sqrt(variance[channel] + epsilon);
    scale[channel] = static_cast<float>(factor);
    shift[channel] = static_cast<float>(shift[channel] - mean[channel] * factor);
  }
  return layer.add("batch norm", op::ScaleShift{axis, std::move(scale), std::move(shift)});
}

/// "axis" as one axis or as neighbouring ones.
std::pair<int, int> axis_range(const LayerBuilder& layer, int64_t fallback) {
  const Shape axes = layer.integers("axis");
  const int first = layer.checked_axis(axes.empty() ? fallback : axes.front());
  int last = first;
  for (size_t index = 1; index < axes.size(); ++index) {
    if (layer.checked_axis(axes[index]) != ++last)
      refuse("the axes ", shown(layer.at("axis")), " must follow one another");
  }
  return {first, last};
}

ValueId build_layer_norm(const LayerBuilder& layer) {
  const auto [first, last] = axis_range(layer, -1);
  const Shape shape = layer.shape();
  auto [gain, bias] = gain_and_bias(layer, element_count(std::span(shape).subspan(first, last - first + 1)));
  const auto epsilon = static_cast<float>(layer.number("epsilon", kDefaultEpsilon));
  return layer.add("layer norm", op::LayerNorm{first, last, epsilon, std::move(gain), std::move(bias)});
}

ValueId build_lrn(const LayerBuilder& layer) {
  const op::Lrn usual;
  return layer.add("lrn", op::Lrn{static_cast<int>(layer.positive("size", usual.size)),
                                  static_cast<float>(layer.number("alpha", usual.alpha)),
                                  static_cast<float>(layer.number("beta", usual.beta)),
                                  static_cast<float>(layer.number("bias", usual.bias))});
}

ValueId build_softmax(const LayerBuilder& layer) {
  if (layer.has("axis") && layer.has("over")) refuse("give \"axis\" or \"over\", not both");
  if (!layer.has("axis") && !layer.has("over") && layer.shape().size() == 3) {
    refuse("an input of shape ", to_string(layer.shape()),
           " needs \"axis\": 1 for channels, or -1 for a sequence's features");
  }
  const bool positions = layer.choice<bool>("over", {{"channels", false}, {"positions", true}});
  const auto [first, last] = positions ? std::pair(2, static_cast<int>(spatial_sizes(layer).size()) + 1)
                                       : axis_range(layer, layer.shape().size() > 1 ? 1 : 0);
  return layer.add("softmax", op::Softmax{first, last, layer.flag("log")});
}

}  // namespace

void add_normalization_layers(LayerKinds& kinds) {
  kinds["scale_shift"] = {"weight bias axis", build_scale_shift};
  kinds["batch_norm"] = {"weight bias mean variance epsilon axis", build_batch_norm};
  kinds["layer_norm"] = {"weight bias epsilon axis", build_layer_norm};
  kinds["lrn"] = {"size alpha beta bias", build_lrn};
  kinds["softmax"] = {"axis over log", build_softmax};
}

}  // namespace layerscope::describe
