#include <layerscope/activations.h>
#include <layerscope/arithmetic.h>

#include "kernels.h"
#include "layer_kernel.h"

namespace layerscope::reference {
namespace {

class Elementwise : public LayerKernel {
 public:
  explicit Elementwise(const ls_problem& problem)
      : LayerKernel(problem, "elementwise"), layer_(problem.layers[0].as.elementwise) {}

 private:
  float result(const ls_buffers& buffers, int /*output*/, const Index& index) const override {
    const float a = input(0).value(buffers, input(0).broadcast(index));
    const float b = input(1).value(buffers, input(1).broadcast(index));
    return kit::activate(layer_.activation,
                         kit::with_combiner(layer_.kind, [=](auto combine) { return combine(a, b); }));
  }

  ls_elementwise layer_;
};

class Activate : public LayerKernel {
 public:
  explicit Activate(const ls_problem& problem)
      : LayerKernel(problem, "activate"), activation_(problem.layers[0].as.activate) {}

 private:
  float result(const ls_buffers& buffers, int /*output*/, const Index& index) const override {
    return kit::activate(activation_, input().value(buffers, index));
  }

  ls_activation activation_;
};

class ScaleShift : public LayerKernel {
 public:
  ScaleShift(const ls_problem& problem, const ls_scale_shift& layer)
      : LayerKernel(problem, "scale-shift"),
        axis_(layer.axis),
        scale_(copy_of(layer.scale, layer.count)),
        shift_(copy_of(layer.shift, layer.count)),
        activation_(layer.activation) {}

 private:
  float result(const ls_buffers& buffers, int /*output*/, const Index& index) const override {
    const int64_t entry = scale_.size() > 1 ? index[axis_] : 0;
    return kit::activate(activation_, input().value(buffers, index) * scale_[entry] + shift_[entry]);
  }

  int axis_;
  std::vector<float> scale_;
  std::vector<float> shift_;
  ls_activation activation_;
};

class Convert : public LayerKernel {
 public:
  explicit Convert(const ls_problem& problem) : LayerKernel(problem, "convert") { output().store_by_division(); }

 private:
  float result(const ls_buffers& buffers, int /*output*/, const Index& index) const override {
    return input().value(buffers, index);
  }
};

}  // namespace

KernelPointer make_elementwise(const ls_problem& problem) { return std::make_unique<Elementwise>(problem); }
KernelPointer make_activate(const ls_problem& problem) { return std::make_unique<Activate>(problem); }
KernelPointer make_convert(const ls_problem& problem) { return std::make_unique<Convert>(problem); }

KernelPointer make_scale_shift(const ls_problem& problem) {
  return std::make_unique<ScaleShift>(problem, problem.layers[0].as.scale_shift);
}

}  // namespace layerscope::reference
