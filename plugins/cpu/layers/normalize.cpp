#include "layers/fibers.h"
#include "layers/layers.h"

namespace layerscope::cpu {
namespace {

class Softmax : public FiberKernel {
 public:
  explicit Softmax(const ls_problem& problem)
      : FiberKernel(problem, "softmax", 3),
        decoder_(input_of(problem)),
        logarithm_(problem.layers->as.softmax.logarithm != 0) {}

 private:
  const Decoder& decoder() const override { return decoder_; }
  void compute(AlongFiber bundle) const override { normalize(bundle); }
  void compute(AcrossFibers bundle) const override { normalize(bundle); }

  template <typename Bundle>
  void normalize(const Bundle bundle) const {
    using Math = kit::Math<VectorMath>;
    const Floats top = bundle.largest([&](int64_t index) { return bundle.value(index); });
    const Floats sum = bundle.interleaved_sum([&](int64_t index) {
      const Floats power = Math::exp(bundle.value(index) - top);
      bundle.put(index, power);
      return power;
    });
    if (logarithm_) {
      const Floats shift = Math::log(sum);
      bundle.for_each([&](int64_t index) { bundle.put(index, bundle.value(index) - top - shift); });
    } else {
      const Floats factor = splat(1.0F) / sum;
      bundle.for_each([&](int64_t index) { bundle.put(index, bundle.result(index) * factor); });
    }
  }

  Decoder decoder_;
  bool logarithm_;
};

class LayerNorm : public FiberKernel {
 public:
  explicit LayerNorm(const ls_problem& problem)
      : FiberKernel(problem, "layer norm", 2),
        decoder_(input_of(problem)),
        epsilon_(problem.layers->as.layer_norm.epsilon) {
    const ls_layer_norm& layer = problem.layers->as.layer_norm;
    if (layer.gain == nullptr) return;
    gain_ = Buffer<float>(layer.gain, fiber_length());
    bias_ = Buffer<float>(layer.bias, fiber_length());
    resident_bytes = gain_.bytes() + bias_.bytes();
  }

 private:
  const Decoder& decoder() const override { return decoder_; }
  void compute(AlongFiber bundle) const override { normalize(bundle); }
  void compute(AcrossFibers bundle) const override { normalize(bundle); }

  template <typename Bundle>
  void normalize(const Bundle bundle) const {
    const Floats count = splat(static_cast<float>(bundle.length));
    const Floats mean = bundle.interleaved_sum([&](int64_t index) { return bundle.value(index); }) / count;
    const auto deviation = [&](int64_t index) { return bundle.value(index) - mean; };
    const Floats variance =
        bundle.interleaved_sum([&](int64_t index) { return deviation(index) * deviation(index); }) / count;
    const Floats factor = splat(1.0F) / hn::Sqrt(variance + splat(epsilon_));
    const float* gain = gain_.data();
    const float* bias = bias_.data();
    bundle.for_each([&](int64_t index) {
      const Floats normal = deviation(index) * factor;
      bundle.put(index, gain == nullptr ? normal : normal * Bundle::entry(gain, index) + Bundle::entry(bias, index));
    });
  }

  Decoder decoder_;
  float epsilon_;
  Buffer<float> gain_;
  Buffer<float> bias_;
};

}  // namespace

KernelPointer prepare_softmax(const ls_problem& problem) { return std::make_unique<Softmax>(problem); }

KernelPointer prepare_layer_norm(const ls_problem& problem) { return std::make_unique<LayerNorm>(problem); }

}  // namespace layerscope::cpu
