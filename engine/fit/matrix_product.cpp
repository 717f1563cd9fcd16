#include "engine/fit/matrix_product.h"

#include "engine/plan/planner.h"

namespace layerscope {
namespace {

std::shared_ptr<const Plan> plan_product(int64_t left_rows, Tensor right) {
  auto model = std::make_shared<Model>();
  Graph& graph = model->graph;
  const ValueId left = graph.add_input("left", {left_rows, right.shape[1]});
  const op::Dense dense{{std::make_shared<const Tensor>(std::move(right))}};
  graph.outputs.push_back({"product", graph.add_layer("product", "dense", dense, {left})});
  return Planner(model, {.threads = 1}).plan();
}

}  // namespace

MatrixProduct::MatrixProduct(int64_t left_rows, Tensor right) : executor_(plan_product(left_rows, std::move(right))) {}

std::span<const float> MatrixProduct::multiply() {
  executor_.run();
  return executor_.output();
}

}  // namespace layerscope
