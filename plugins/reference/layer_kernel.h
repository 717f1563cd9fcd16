#pragma once

#include <layerscope/kernel.h>

#include <vector>

#include "operand.h"

namespace layerscope::reference {

/// The frame of every reference kernel: an optional phase that fills the shared scratch memory with floats, then a
/// phase for each output, whose elements are computed one by one.
class LayerKernel : public kit::Kernel {
 public:
  LayerKernel(const ls_problem& problem, const char* kernel_name);

  void run(const ls_buffers& buffers, int phase, int64_t first_item, int64_t end_item) const final;

 protected:
  /// One element of output `output`, before it is encoded.
  virtual float result(const ls_buffers& buffers, int output, const Index& index) const = 0;

  /// Asks for a first phase that calls `precompute` for each of `items`, which owns `floats_per_item` floats.
  void request_precomputation(int64_t items, int64_t floats_per_item);
  virtual void precompute(const ls_buffers& /*buffers*/, int64_t /*item*/, float* /*floats*/) const {}
  float* precomputed(const ls_buffers& buffers, int64_t item) const {
    return static_cast<float*>(buffers.shared_scratch) + item * floats_per_item_;
  }

  const std::vector<Operand>& inputs() const { return inputs_; }
  const Operand& input(int position = 0) const { return inputs_[position]; }
  const Operand& output() const { return outputs_[0]; }
  Operand& output() { return outputs_[0]; }

 private:
  std::vector<Operand> inputs_;
  std::vector<Operand> outputs_;
  int first_output_phase_ = 0;
  int64_t floats_per_item_ = 0;
};

}  // namespace layerscope::reference
