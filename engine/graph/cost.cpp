#include "engine/graph/cost.h"

#include <algorithm>

#include "engine/graph/custom_operation.h"

namespace layerscope {

Cost cost_of(const Graph& graph, const Layer& layer) {
  const Shape& x = graph.shape(layer.inputs[0]);
  const Shape& y = graph.shape(layer.outputs[0]);
  const int64_t read = element_count(x);
  const int64_t written = element_count(y);

  Cost cost;
  for (const op::Weights* weights : weights_of(layer.operation)) cost.weights += std::ssize(weights->tensor->values);
  std::visit(Overloaded{
                 [&](const op::Convolution& convolution) {
                   cost.macs = cost.weights * (convolution.transposed ? read / x[1] : written / y[1]);
                 },
                 [&](const op::Dense&) { cost.macs = cost.weights * (written / y.back()); },
                 [&](const op::Recurrent&) { cost.macs = cost.weights * x[0] * x[1]; },
                 [&](const op::MatMul&) { cost.macs = written * x.back(); },
                 [&](const op::Pool& pool) { cost.other_operations = written * element_count(pool.window.kernel); },
                 [&](const op::Lrn& lrn) { cost.other_operations = written * lrn.size; },
                 [&](const op::Reduce&) { cost.other_operations = read; },
                 [&](const op::Custom& custom) {
                   std::vector<Shape> shapes;
                   shapes.reserve(layer.inputs.size());
                   for (const ValueId input : layer.inputs) shapes.push_back(graph.shape(input));
                   cost = custom.operation->outline(shapes).cost;
                 },
                 [](const op::Reshape&) {},
                 [&](const auto&) { cost.other_operations = written; },
             },
             layer.operation);
  return cost;
}

}  // namespace layerscope
