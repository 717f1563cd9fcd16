#include "engine/tune/search_space.h"

#include <cmath>

#include "engine/quantize/headroom.h"
#include "engine/report/text.h"

namespace layerscope {

SearchSpace::SearchSpace(const Graph& graph, Recipe base, std::vector<Precision> precisions,
                         int64_t most_activation_bytes)
    : graph_(graph),
      base_(std::move(base)),
      precisions_(std::move(precisions)),
      most_activation_bytes_(most_activation_bytes) {
  const std::vector<std::vector<int>> consumers = graph.consumers();
  std::vector<int> part_of(graph.layers.size(), -1);
  for (int index = static_cast<int>(graph.layers.size()) - 1; index >= 0; --index) {
    const Layer& layer = graph.layers[index];
    if (!base_.layers.contains(layer.name) || base_.pinned.contains(layer.name)) continue;
    const std::vector<int>& readers = consumers[layer.outputs[0]];
    if (weights_of(layer.operation).empty() && !readers.empty()) part_of[index] = part_of[readers[0]];
    if (part_of[index] < 0) {
      part_of[index] = static_cast<int>(parts_.size());
      parts_.emplace_back();
    }
    parts_[part_of[index]].layers.push_back(index);
  }
}

void SearchSpace::set(const Part& part, const Precision& precision, Recipe& recipe) const {
  for (const int index : part.layers) {
    const Layer& layer = graph_.layers[index];
    Precision& own = recipe.layers[layer.name] = precision;
    own.winograd = own.winograd && suits_winograd(layer);
    if (weights_of(layer.operation).empty())
      own = {precision.activations, precision.activations, precision.power_of_two};
  }
}

bool SearchSpace::suits(const Part& part, const Precision& precision) const {
  if (precision.winograd && !suits_winograd(graph_.layers[part.layers[0]]) && precisions_.size() > 1) return false;
  const int bits = precision.activations.bits;
  const int64_t bytes = bits > 16 ? 4 : (bits + 7) / 8;
  return most_activation_bytes_ == 0 || bytes == 1 || std::ranges::all_of(part.layers, [&](int index) {
           const Layer& layer = graph_.layers[index];
           const int64_t values =
               element_count(graph_.shape(layer.inputs[0])) + element_count(graph_.shape(layer.outputs[0]));
           return values * bytes <= most_activation_bytes_;
         });
}

std::vector<Recipe> SearchSpace::uniform_recipes() const {
  std::vector<Recipe> recipes(precisions_.size(), base_);
  for (size_t index = 0; index < recipes.size(); ++index) {
    for (const Part& part : parts_) set(part, precisions_[index], recipes[index]);
  }
  return recipes;
}

TradeOffs SearchSpace::trade_offs(const std::vector<RecipeCost>& costs, const Sensitivity& sensitivity,
                                  double least_saving) {
  std::vector<std::vector<TradeOption>> options;
  for (Part& part : parts_) {
    part.precisions.clear();
    options.emplace_back();
    for (size_t index = 0; index < precisions_.size(); ++index) {
      TradeOption option;
      for (const int layer : part.layers) {
        option.cost += costs[index].layers[layer];
        option.noise += sensitivity.noise(layer, precisions_[index]);
      }
      if (!suits(part, precisions_[index]) || std::isinf(option.cost)) continue;
      part.precisions.push_back(index);
      options.back().push_back(option);
    }
    if (part.precisions.empty()) {
      refuse("None of the allowed precisions runs the layer \"", graph_.layers[part.layers[0]].name, "\" ",
             most_activation_bytes_ > 0 ? "within " + bytes_text(most_activation_bytes_) : "on this target");
    }
  }
  return {std::move(options), least_saving};
}

Recipe SearchSpace::recipe_of(const Mix& mix) const {
  Recipe recipe = base_;
  for (size_t index = 0; index < parts_.size(); ++index) {
    set(parts_[index], precisions_[parts_[index].precisions[mix.choices[index]]], recipe);
  }
  return recipe;
}

double SearchSpace::pinned_noise(const Sensitivity& sensitivity) const {
  double noise = 0;
  for (int index = 0; index < std::ssize(graph_.layers); ++index) {
    const Layer& layer = graph_.layers[index];
    if (base_.pinned.contains(layer.name)) noise += sensitivity.noise(index, precision_of(graph_, base_, layer));
  }
  return noise;
}

}  // namespace layerscope
