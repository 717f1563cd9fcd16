#pragma once

#include <vector>

#include "base/problem.h"

namespace layerscope::cpu {

/// Kernels over the same tensors, run one after another as the phases of one.
class KernelSequence final : public kit::Kernel {
 public:
  void append(KernelPointer kernel) {
    name = kernel->name;
    resident_bytes += kernel->resident_bytes;
    shared_scratch_bytes = std::max(shared_scratch_bytes, kernel->shared_scratch_bytes);
    thread_scratch_bytes = std::max(thread_scratch_bytes, kernel->thread_scratch_bytes);
    for (int phase = 0; phase < std::ssize(kernel->phase_items); ++phase) {
      phase_items.push_back(kernel->phase_items[phase]);
      phases_.emplace_back(kernel.get(), phase);
    }
    kernels_.push_back(std::move(kernel));
  }

  void run(const ls_buffers& buffers, int phase, int64_t first_item, int64_t end_item) const override {
    phases_[phase].first->run(buffers, phases_[phase].second, first_item, end_item);
  }

 private:
  std::vector<KernelPointer> kernels_;
  std::vector<std::pair<const kit::Kernel*, int>> phases_;
};

}  // namespace layerscope::cpu
