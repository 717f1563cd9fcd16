#include <layerscope/arithmetic.h>

#include "group.h"
#include "kernels.h"
#include "layer_kernel.h"

namespace layerscope::reference {
namespace {

class Reduce : public LayerKernel {
 public:
  explicit Reduce(const ls_problem& problem) : LayerKernel(problem, "reduce"), layer_(problem.layers[0].as.reduce) {}

 private:
  float result(const ls_buffers& buffers, int /*output*/, const Index& index) const override {
    const Group group(buffers, input(), layer_.axes, index);
    switch (layer_.kind) {
      case LS_REDUCE_SUM:
        return sum(buffers, group, index);
      case LS_REDUCE_MEAN:
        return sum(buffers, group, index) / static_cast<float>(group.size());
      case LS_REDUCE_MAX:
        return group.size() > 0 ? group(group.extreme(1)) : -kit::kInfinity;
      case LS_REDUCE_MIN:
        return group.size() > 0 ? group(group.extreme(-1)) : kit::kInfinity;
      case LS_REDUCE_ARG_MAX:
        return static_cast<float>(group.extreme(1));
      case LS_REDUCE_ARG_MIN:
        return static_cast<float>(group.extreme(-1));
      case LS_REDUCE_PRODUCT:
        break;
    }
    float product = 1;
    for (int64_t position = 0; position < group.size(); ++position) product *= group(position);
    return product;
  }

  float sum(const ls_buffers& buffers, const Group& group, const Index& index) const {
    if (!input().has_one_scale_over(layer_.axes)) return kit::interleaved_sum(group.size(), group);
    int64_t codes = 0;
    for (int64_t position = 0; position < group.size(); ++position) {
      codes += static_cast<int64_t>(input().unscaled(buffers, group.index(position)));
    }
    return static_cast<float>(codes) * input().scale(index);
  }

  ls_reduce layer_;
};

}  // namespace

KernelPointer make_reduce(const ls_problem& problem) { return std::make_unique<Reduce>(problem); }

}  // namespace layerscope::reference
