#pragma once

#include <span>
#include <vector>

#include "engine/plan/program.h"

namespace layerscope {

/// Consecutive nodes, described to a plugin. It points into the nodes and tensors that it was made from.
class ChainProblem {
 public:
  ChainProblem(std::span<const Node> nodes, const std::vector<PlacedTensor>& tensors, int threads);
  ~ChainProblem() = default;
  ChainProblem(const ChainProblem&) = delete;
  ChainProblem& operator=(const ChainProblem&) = delete;

  ls_problem& problem() { return problem_; }
  /// For each tensor of the problem, its index in the program. A node's inputs and outputs are listed in turn; a
  /// tensor has one entry for each use, except that the one which links two nodes is shared by them.
  const std::vector<int>& tensor_ids() const { return tensor_ids_; }

 private:
  std::vector<int> tensor_ids_;
  std::vector<ls_tensor> tensors_;
  std::vector<std::vector<int32_t>> slots_;
  std::vector<ls_layer> layers_;
  ls_problem problem_{};
};

}  // namespace layerscope
