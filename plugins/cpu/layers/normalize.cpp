#include "layers/fibers.h"
#include "layers/layers.h"

namespace layerscope::cpu {
namespace {

/// Calls `visit(bundle, its place)` for each. The copy keeps the bundle's members in registers.
template <typename Bundle, typename Visit>
HWY_INLINE void in_one_pass(std::span<const Bundle> bundles, Visit visit) {
  for (size_t place = 0; place < bundles.size(); ++place) visit(Bundle(bundles[place]), place);
}

class Softmax : public FiberKernel {
 public:
  explicit Softmax(const ls_problem& problem)
      : FiberKernel(problem, "softmax", 3),
        decoder_(input_of(problem)),
        logarithm_(problem.layers->as.softmax.logarithm != 0) {}

 private:
  const Decoder& decoder() const override { return decoder_; }
  void compute(std::span<const AlongFiber> bundles) const override { normalize(bundles); }
  void compute(std::span<const AcrossFibers> bundles) const override { normalize(bundles); }

  template <typename Bundle>
  void normalize(std::span<const Bundle> bundles) const {
    using Math = kit::Math<VectorMath>;
    Floats tops[kMostBundles];
    Floats sums[kMostBundles];
    in_one_pass(bundles, [&](const Bundle bundle, size_t place) {
      tops[place] = bundle.largest([&](int64_t index) { return bundle.value(index); });
    });
    in_one_pass(bundles, [&](const Bundle bundle, size_t place) {
      bundle.for_each([bundle, top = tops[place]](int64_t index) { bundle.put(index, bundle.value(index) - top); });
    });
    Bundle::activate_results({LS_EXP}, bundles);
    in_one_pass(bundles, [&](const Bundle bundle, size_t place) {
      sums[place] = bundle.interleaved_sum([&](int64_t index) { return bundle.result(index); });
    });
    in_one_pass(bundles, [&](const Bundle bundle, size_t place) {
      if (logarithm_) {
        const Floats top = tops[place];
        const Floats shift = Math::log(sums[place]);
        bundle.for_each([&](int64_t index) { bundle.put(index, bundle.value(index) - top - shift); });
      } else {
        const Floats factor = splat(1.0F) / sums[place];
        bundle.for_each([&](int64_t index) { bundle.put(index, bundle.result(index) * factor); });
      }
    });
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
  void compute(std::span<const AlongFiber> bundles) const override { normalize(bundles); }
  void compute(std::span<const AcrossFibers> bundles) const override { normalize(bundles); }

  template <typename Bundle>
  void normalize(std::span<const Bundle> bundles) const {
    const Floats count = splat(static_cast<float>(fiber_length()));
    Floats means[kMostBundles];
    Floats factors[kMostBundles];
    in_one_pass(bundles, [&](const Bundle bundle, size_t place) {
      means[place] = bundle.interleaved_sum([&](int64_t index) { return bundle.value(index); }) / count;
    });
    in_one_pass(bundles, [&](const Bundle bundle, size_t place) {
      const Floats squares = bundle.interleaved_sum([bundle, mean = means[place]](int64_t index) {
        const Floats deviation = bundle.value(index) - mean;
        return deviation * deviation;
      });
      factors[place] = splat(1.0F) / hn::Sqrt(squares / count + splat(epsilon_));
    });
    in_one_pass(bundles, [&, gain = gain_.data(), bias = bias_.data()](const Bundle bundle, size_t place) {
      bundle.for_each([=, mean = means[place], factor = factors[place]](int64_t index) {
        const Floats normal = (bundle.value(index) - mean) * factor;
        bundle.put(index, gain == nullptr ? normal : normal * Bundle::entry(gain, index) + Bundle::entry(bias, index));
      });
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
