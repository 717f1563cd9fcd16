#include "engine/simplify/simplify.h"

#include <algorithm>

namespace layerscope {

void simplify(Graph& graph) {
  std::vector<bool> needed = graph.leaves();
  std::vector<Layer> kept;
  for (auto layer = graph.layers.rbegin(); layer != graph.layers.rend(); ++layer) {
    if (std::ranges::none_of(layer->outputs, [&](ValueId output) { return needed[output]; })) continue;
    for (const ValueId input : layer->inputs) needed[input] = true;
    kept.push_back(std::move(*layer));
  }
  std::ranges::reverse(kept);
  graph.layers = std::move(kept);
}

}  // namespace layerscope
