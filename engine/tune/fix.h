#pragma once

#include <map>
#include <optional>
#include <string>

#include "engine/quantize/edge_formats.h"

namespace layerscope {

/// A change to a recipe that takes away a layer's cost, or most of it.
struct Fix {
  std::string description;
  std::map<std::string, Precision> layers;
  std::string range_to_forget;  ///< a key of Recipe::ranges
  std::optional<RangeMethod> range_method;

  Recipe applied_to(Recipe recipe) const;
};

Fix widen_weights(const Graph& graph, const Recipe& recipe, int layer);

/// For a tensor that is rounded to `format`.
Fix widen_tensor(const Graph& graph, const Recipe& recipe, ValueId value, const Format& format);

/// For a tensor that clips because of a choice in the recipe; nothing if there is none.
std::optional<Fix> release_range(const Graph& graph, const Recipe& recipe, ValueId value);

}  // namespace layerscope
