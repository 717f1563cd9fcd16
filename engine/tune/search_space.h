#pragma once

#include "engine/tune/objective.h"
#include "engine/tune/sensitivity.h"
#include "engine/tune/trade_offs.h"

namespace layerscope {

/// The choices of a search. A part is a layer with weights, together with the layers without any that lead to it, so
/// that no conversion is needed between them. A pinned layer is in no part.
class SearchSpace {
 public:
  /// `base` names every layer that may change. Tensors of a part have to fit `most_activation_bytes`, unless that is 0.
  SearchSpace(const Graph& graph, Recipe base, std::vector<Precision> precisions, int64_t most_activation_bytes);

  /// For each precision, the recipe that has it in every part.
  std::vector<Recipe> uniform_recipes() const;
  /// `costs` are those of the uniform recipes.
  TradeOffs trade_offs(const std::vector<RecipeCost>& costs, const Sensitivity& sensitivity, double least_saving);
  /// For a mix of those trade-offs.
  Recipe recipe_of(const Mix& mix) const;
  /// What the pinned layers add to every mix.
  double pinned_noise(const Sensitivity& sensitivity) const;

 private:
  struct Part {
    std::vector<int> layers;
    std::vector<size_t> precisions;  ///< for each of its options
  };

  void set(const Part& part, const Precision& precision, Recipe& recipe) const;
  bool suits(const Part& part, const Precision& precision) const;

  const Graph& graph_;
  Recipe base_;
  std::vector<Precision> precisions_;
  int64_t most_activation_bytes_;
  std::vector<Part> parts_;
};

}  // namespace layerscope
