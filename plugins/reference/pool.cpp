#include <layerscope/arithmetic.h>

#include "kernels.h"
#include "layer_kernel.h"
#include "window.h"

namespace layerscope::reference {
namespace {

class Pool : public LayerKernel {
 public:
  explicit Pool(const ls_problem& problem) : LayerKernel(problem, "pool"), pool_(problem.layers[0].as.pool) {}

 private:
  float result(const ls_buffers& buffers, int /*output*/, const Index& index) const override {
    if (pool_.kind == LS_POOL_MAX) return largest(buffers, index);
    const float total = sum(buffers, index);
    return pool_.kind == LS_POOL_SUM ? total : total / static_cast<float>(divisor(index));
  }

  float largest(const ls_buffers& buffers, const Index& index) const {
    float best = -kit::kInfinity;
    for_each_read(index, [&](const Index& read) { best = std::max(best, input().value(buffers, read)); });
    return best;
  }

  float sum(const ls_buffers& buffers, const Index& index) const {
    if (input().has_one_scale_over(spatial_axes(input()))) {
      int64_t codes = 0;
      for_each_read(index, [&](const Index& read) { codes += static_cast<int64_t>(input().unscaled(buffers, read)); });
      return static_cast<float>(codes) * input().scale(index);
    }
    float total = 0;
    for_each_read(index, [&](const Index& read) { total += input().value(buffers, read); });
    return total;
  }

  int64_t divisor(const Index& index) const {
    int64_t taps = 1;
    for (int axis = 2; axis < input().rank(); ++axis) {
      taps *= kit::counted_taps(pool_, window_axis(input(), axis), index[axis], input().size(axis));
    }
    return std::max<int64_t>(taps, 1);
  }

  template <typename Visit>
  void for_each_read(const Index& index, const Visit& visit) const {
    const auto source = [this](int along, int64_t position, int64_t tap, int64_t size) {
      return kit::padded_position(LS_PAD_ZERO, tap_position(pool_.window, along, position, tap), size);
    };
    for_each_tap(pool_.window, input(), index, source, [&](int64_t /*tap*/, const Index& read) { visit(read); });
  }

  ls_pool pool_;
};

}  // namespace

KernelPointer make_pool(const ls_problem& problem) { return std::make_unique<Pool>(problem); }

}  // namespace layerscope::reference
