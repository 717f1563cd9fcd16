#include <layerscope/arithmetic.h>

#include "group.h"
#include "kernels.h"
#include "layer_kernel.h"

namespace layerscope::reference {
namespace {

using Elementary = kit::Math<kit::ScalarMath>;

/// Finds a centre and a factor for each group of elements, then writes each element from its distance to the centre.
class Normalization : public LayerKernel {
 public:
  Normalization(const ls_problem& problem, const char* kernel_name, ls_axes axes)
      : LayerKernel(problem, kernel_name),
        axes_(axes),
        before_{0, axes.first - 1},
        after_{axes.last + 1, input().rank() - 1} {
    request_precomputation(input().count() > 0 ? input().size(before_) * input().size(after_) : 0, 2);
  }

 protected:
  virtual float centre_of(const Group& group) const = 0;
  virtual float factor_of(const Group& group, float centre) const = 0;
  virtual float normalized(float distance, float factor, int64_t position) const = 0;

 private:
  void precompute(const ls_buffers& buffers, int64_t item, float* statistics) const final {
    const int64_t inner = input().size(after_);
    const Index member = input().moved(input().moved({}, before_, item / inner), after_, item % inner);
    const Group group(buffers, input(), axes_, member);
    statistics[0] = centre_of(group);
    statistics[1] = factor_of(group, statistics[0]);
  }

  float result(const ls_buffers& buffers, int /*output*/, const Index& index) const final {
    const int64_t item =
        input().position_of(index, before_) * input().size(after_) + input().position_of(index, after_);
    const float* statistics = precomputed(buffers, item);
    return normalized(input().value(buffers, index) - statistics[0], statistics[1], input().position_of(index, axes_));
  }

  ls_axes axes_;
  ls_axes before_;
  ls_axes after_;
};

class Softmax : public Normalization {
 public:
  Softmax(const ls_problem& problem, const ls_softmax& layer)
      : Normalization(problem, "softmax", layer.axes), logarithm_(layer.logarithm != 0) {}

 private:
  float centre_of(const Group& group) const override { return group(group.extreme(1)); }

  float factor_of(const Group& group, float centre) const override {
    const float sum =
        kit::interleaved_sum(group.size(), [&](int64_t position) { return Elementary::exp(group(position) - centre); });
    return logarithm_ ? Elementary::log(sum) : 1 / sum;
  }

  float normalized(float distance, float factor, int64_t /*position*/) const override {
    return logarithm_ ? distance - factor : Elementary::exp(distance) * factor;
  }

  bool logarithm_;
};

class LayerNorm : public Normalization {
 public:
  LayerNorm(const ls_problem& problem, const ls_layer_norm& layer)
      : Normalization(problem, "layer-norm", layer.axes),
        epsilon_(layer.epsilon),
        gain_(copy_of(layer.gain, input().size(layer.axes))),
        bias_(copy_of(layer.bias, input().size(layer.axes))) {}

 private:
  float centre_of(const Group& group) const override {
    return kit::interleaved_sum(group.size(), group) / static_cast<float>(group.size());
  }

  float factor_of(const Group& group, float centre) const override {
    const float squares = kit::interleaved_sum(group.size(), [&](int64_t position) {
      const float distance = group(position) - centre;
      return distance * distance;
    });
    return 1 / std::sqrt(squares / static_cast<float>(group.size()) + epsilon_);
  }

  float normalized(float distance, float factor, int64_t position) const override {
    return gain_.empty() ? distance * factor : distance * factor * gain_[position] + bias_[position];
  }

  float epsilon_;
  std::vector<float> gain_;
  std::vector<float> bias_;
};

class Lrn : public LayerKernel {
 public:
  explicit Lrn(const ls_problem& problem) : LayerKernel(problem, "lrn"), layer_(problem.layers[0].as.lrn) {}

 private:
  float result(const ls_buffers& buffers, int /*output*/, const Index& index) const override {
    const Group channels(buffers, input(), {1, 1}, index);
    const int64_t first = std::max<int64_t>(index[1] - (layer_.size - 1) / 2, 0);
    const int64_t last = std::min(index[1] + layer_.size / 2, channels.size() - 1);
    float squares = 0;
    for (int64_t channel = first; channel <= last; ++channel) {
      const float value = channels(channel);
      squares += value * value;
    }
    return kit::local_response(layer_, channels(index[1]), squares);
  }

  ls_lrn layer_;
};

}  // namespace

KernelPointer make_softmax(const ls_problem& problem) {
  return std::make_unique<Softmax>(problem, problem.layers[0].as.softmax);
}

KernelPointer make_layer_norm(const ls_problem& problem) {
  return std::make_unique<LayerNorm>(problem, problem.layers[0].as.layer_norm);
}

KernelPointer make_lrn(const ls_problem& problem) { return std::make_unique<Lrn>(problem); }

}  // namespace layerscope::reference
