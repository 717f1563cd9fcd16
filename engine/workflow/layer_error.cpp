#include "engine/workflow/layer_error.h"

#include "engine/execute/difference.h"

namespace layerscope {

std::vector<double> layer_sqnr_db(const Executor& exact, const Executor& approximate) {
  std::vector<double> ratios;
  for (const Layer& layer : exact.plan().model->graph.layers) {
    ratios.push_back(sqnr_db(exact.read(layer.outputs[0]).values, approximate.read(layer.outputs[0]).values));
  }
  return ratios;
}

}  // namespace layerscope
