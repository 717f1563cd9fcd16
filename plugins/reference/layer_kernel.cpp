#include "layer_kernel.h"

namespace layerscope::reference {

LayerKernel::LayerKernel(const ls_problem& problem, const char* kernel_name) {
  name = kernel_name;
  const ls_layer& layer = problem.layers[0];
  for (int index = 0; index < layer.input_count; ++index) inputs_.emplace_back(problem, layer.inputs[index]);
  for (int index = 0; index < layer.output_count; ++index) outputs_.emplace_back(problem, layer.outputs[index]);
  for (const Operand& written : outputs_) phase_items.push_back(written.piece_count());
}

void LayerKernel::request_precomputation(int64_t items, int64_t floats_per_item) {
  phase_items.insert(phase_items.begin(), items);
  first_output_phase_ = 1;
  floats_per_item_ = floats_per_item;
  shared_scratch_bytes = items * floats_per_item * int64_t{sizeof(float)};
}

void LayerKernel::run(const ls_buffers& buffers, int phase, int64_t first_item, int64_t end_item) const {
  const int output = phase - first_output_phase_;
  for (int64_t item = first_item; item < end_item; ++item) {
    if (output < 0) {
      precompute(buffers, item, precomputed(buffers, item));
    } else {
      outputs_[output].store_piece(buffers, item, [&](const Index& index) { return result(buffers, output, index); });
    }
  }
}

}  // namespace layerscope::reference
