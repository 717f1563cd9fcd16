#include <layerscope/arithmetic.h>

#include "kernels.h"
#include "product.h"
#include "window.h"

namespace layerscope::reference {
namespace {

class Convolution : public WeightedKernel {
 public:
  Convolution(const ls_problem& problem, const ls_convolution& layer)
      : WeightedKernel(problem, "convolution", Product(layer.product, tap_count(layer.window)), layer.epilogue, 1),
        window_(layer.window),
        padding_(layer.padding),
        transposed_(layer.transposed != 0),
        outputs_per_group_(output().size(1) / layer.groups),
        pixels_(input().size(spatial_axes(input()))) {
    request_precomputation(input().size(0) * pixels_, input().size(1));
  }

 private:
  /// Each input pixel's channels are decoded once, side by side.
  void precompute(const ls_buffers& buffers, int64_t pixel, float* factors) const override {
    Index index = input().moved({pixel / pixels_}, spatial_axes(input()), pixel % pixels_);
    for (; index[1] < input().size(1); ++index[1]) factors[index[1]] = product().factor(buffers, input(), index);
  }

  float product_at(const ls_buffers& buffers, const Index& index) const override {
    const int64_t channel = index[1];
    const int64_t first_input = channel / outputs_per_group_ * product().channels();
    Sum sum;
    for_each_tap(
        window_, input(), index, [this](auto... arguments) { return source(arguments...); },
        [&](int64_t tap, const Index& read) {
          const int64_t pixel = read[0] * pixels_ + input().position_of(read, spatial_axes(input()));
          product().add(sum, channel, tap, precomputed(buffers, pixel) + first_input);
        });
    return product().finish(sum, channel);
  }

  int64_t source(int along, int64_t position, int64_t tap, int64_t size) const {
    if (!transposed_) return kit::padded_position(padding_, tap_position(window_, along, position, tap), size);
    const int64_t spread = position - tap_position(window_, along, 0, tap);
    const int64_t stride = window_.stride[along];
    return spread % stride == 0 ? kit::padded_position(LS_PAD_ZERO, spread / stride, size) : -1;
  }

  ls_window window_;
  ls_padding padding_;
  bool transposed_;
  int64_t outputs_per_group_;
  int64_t pixels_;
};

}  // namespace

KernelPointer make_convolution(const ls_problem& problem) {
  return std::make_unique<Convolution>(problem, problem.layers[0].as.convolution);
}

}  // namespace layerscope::reference
