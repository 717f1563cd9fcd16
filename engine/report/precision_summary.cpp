#include "engine/report/precision_summary.h"

#include <algorithm>
#include <map>

#include "engine/graph/error.h"

namespace layerscope {

std::string precision_summary(const Graph& graph, const Recipe& recipe) {
  std::map<std::string, int> counts;
  const auto has_weights = [](const Layer& layer) { return !weights_of(layer.operation).empty(); };
  const bool any_weights = std::ranges::any_of(graph.layers, has_weights);
  for (const Layer& layer : graph.layers) {
    if (has_weights(layer) || !any_weights) ++counts[to_string(precision_of(graph, recipe, layer))];
  }
  if (counts.size() == 1) return counts.begin()->first;
  std::string summary;
  for (const auto& [precision, count] : counts) {
    summary += concatenate(summary.empty() ? "" : ", ", precision, " (", count, count == 1 ? " layer)" : " layers)");
  }
  return summary;
}

}  // namespace layerscope
