#include "engine/plan/chain_problem.h"

namespace layerscope {

ChainProblem::ChainProblem(std::span<const Node> nodes, const std::vector<PlacedTensor>& tensors, int threads) {
  int32_t link = -1;
  const auto slot_of = [&](int tensor) {
    if (link >= 0 && tensor_ids_[link] == tensor) return link;
    tensor_ids_.push_back(tensor);
    tensors_.push_back(tensors[tensor].stored.describe());
    return static_cast<int32_t>(tensors_.size()) - 1;
  };
  for (const Node& node : nodes) {
    std::vector<int32_t>& slots = slots_.emplace_back();
    for (const int input : node.inputs) slots.push_back(slot_of(input));
    for (const int output : node.outputs) slots.push_back(slot_of(output));
    link = slots.back();

    ls_layer& layer = layers_.emplace_back(node.operation->layer);
    layer.input_count = static_cast<int32_t>(node.inputs.size());
    layer.output_count = static_cast<int32_t>(node.outputs.size());
    layer.inputs = slots.data();
    layer.outputs = slots.data() + layer.input_count;
  }
  problem_ = {static_cast<int32_t>(layers_.size()), static_cast<int32_t>(tensors_.size()), layers_.data(),
              tensors_.data(), threads};
}

}  // namespace layerscope
