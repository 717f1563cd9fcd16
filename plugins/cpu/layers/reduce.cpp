#include <array>

#include "layers/fibers.h"
#include "layers/layers.h"

namespace layerscope::cpu {
namespace {

class Reduce : public FiberKernel {
 public:
  explicit Reduce(const ls_problem& problem)
      : FiberKernel(problem,
                    std::array{"sum", "mean", "largest", "smallest", "product", "arg max",
                               "arg min"}[problem.layers->as.reduce.kind],
                    1),
        kind_(problem.layers->as.reduce.kind),
        values_(input_of(problem)),
        terms_(input_of(problem), output_of(problem), problem.layers->as.reduce.axes) {}

 private:
  bool sums() const { return kind_ == LS_REDUCE_SUM || kind_ == LS_REDUCE_MEAN; }

  const Decoder& decoder() const override { return sums() ? terms_.decoder() : values_; }
  void compute(std::span<const AlongFiber> bundles) const override {
    for (const AlongFiber& bundle : bundles) bundle.put_reduced(reduce(bundle));
  }
  void compute(std::span<const AcrossFibers> bundles) const override {
    for (const AcrossFibers& bundle : bundles) bundle.put_reduced(reduce(bundle));
  }

  void finish(float* results, int64_t position, int64_t count) const override {
    if (sums()) terms_.scale(results, position, count);
    if (kind_ == LS_REDUCE_MEAN) divide(results, count, fiber_length());
  }

  template <typename Bundle>
  HWY_INLINE Floats reduce(const Bundle bundle) const {
    if (sums() && terms_.outgrows_floats(bundle.length)) return bundle.exact_sum();
    if (sums()) return bundle.interleaved_sum([&](int64_t index) { return bundle.value(index); });
    if (kind_ == LS_REDUCE_PRODUCT) return bundle.product();

    const Floats sign = splat(kind_ == LS_REDUCE_MAX || kind_ == LS_REDUCE_ARG_MAX ? 1.0F : -1.0F);
    const Floats extreme = sign * bundle.largest([&](int64_t index) { return sign * bundle.value(index); });
    if (kind_ == LS_REDUCE_MAX || kind_ == LS_REDUCE_MIN) return extreme;

    const Floats nowhere = splat(-kit::kInfinity);
    const Floats negated_first = bundle.largest([&](int64_t index) {
      return hn::IfThenElse(bundle.value(index) == extreme, hn::Neg(Bundle::position(index)), nowhere);
    });
    return hn::IfThenZeroElse(negated_first == nowhere, hn::Abs(negated_first));
  }

  ls_reduce_kind kind_;
  Decoder values_;
  SumTerms terms_;
};

}  // namespace

KernelPointer prepare_reduce(const ls_problem& problem) {
  if (KernelPointer kernel = prepare_column_reduction(problem)) return kernel;
  return std::make_unique<Reduce>(problem);
}

}  // namespace layerscope::cpu
