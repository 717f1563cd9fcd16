#pragma once

#include <layerscope/arithmetic.h>

#include <cstdint>
#include <functional>
#include <numeric>
#include <span>

#include "base/codec.h"
#include "base/vector_math.h"
#include "layers/range_kernel.h"
#include "layers/sums.h"

/// A fiber is the elements that a reduction, a softmax or a layer norm takes together. Those are written once, over
/// two kinds of bundle with the same members, whose vectors run along one fiber or across neighbouring ones.
/// A `term` is a function from an index of the bundle to a vector. Every lane of a result belongs to its own fiber.
namespace layerscope::cpu {

inline ls_axes axes_of(const ls_layer& layer) {
  if (layer.operation == LS_REDUCE) return layer.as.reduce.axes;
  return layer.operation == LS_SOFTMAX ? layer.as.softmax.axes : layer.as.layer_norm.axes;
}

/// A tensor in memory as [outer, length, inner], with fibers along the middle axis.
struct FiberShape {
  int64_t outer;
  int64_t length;
  int64_t inner;

  explicit FiberShape(const ls_problem& problem);
};

struct AlongFiber {
  const float* values;
  float* results;
  int64_t length;

  HWY_INLINE Floats value(int64_t index) const { return load(values + index); }
  HWY_INLINE Floats result(int64_t index) const { return load(results + index); }
  HWY_INLINE void put(int64_t index, Floats vector) const { store(vector, results + index, length - index); }
  HWY_INLINE void put_reduced(Floats vector) const { *results = hn::GetLane(vector); }
  /// Of an array with an entry for each element of a fiber.
  HWY_INLINE static Floats entry(const float* array, int64_t index) { return load(array + index); }
  HWY_INLINE static Floats position(int64_t index) { return to_floats(hn::Iota(kInts, static_cast<int32_t>(index))); }

  template <typename Visit>
  HWY_INLINE void for_each(Visit visit) const {
    for (int64_t index = 0; index < length; index += kLanes) visit(index);
  }

  /// Replaces each result of neighbouring bundles by its activation.
  static void activate_results(const ls_activation& activation, std::span<const AlongFiber> bundles) {
    activate(activation, bundles[0].results, bundles[0].results, std::ssize(bundles) * bundles[0].length);
  }

  /// Skips NaN.
  template <typename Term>
  HWY_INLINE Floats largest(Term term) const {
    Floats best = splat(-kit::kInfinity);
    for_each([&](int64_t index) { best = greater_of(inside(index, term(index), best), best); });
    return hn::MaxOfLanes(kFloats, best);
  }

  template <typename Term>
  HWY_INLINE Floats interleaved_sum(Term term) const {
    constexpr int64_t kVectors = kit::kPartialSums / kLanes;
    Floats partial[kVectors];
    for (int64_t vector = 0; vector < kVectors; ++vector) {
      Floats sum = splat(0.0F);
      for (int64_t index = vector * kLanes; index < length; index += kit::kPartialSums) {
        sum += inside(index, term(index), splat(0.0F));
      }
      partial[vector] = sum;
    }
    // The order of kit::fold_partial_sums, first between vectors and then within one.
    for (int64_t width = kVectors / 2; width > 0; width /= 2) {
      for (int64_t vector = 0; vector < width; ++vector) partial[vector] += partial[vector + width];
    }
    Floats sum = partial[0];
#pragma GCC unroll 4
    for (int32_t width = kLanes / 2; width > 0; width /= 2) {
      sum += hn::TableLookupLanes(sum, hn::IndicesFromVec(kFloats, hn::Iota(kInts, 0) ^ splat(width)));
    }
    return sum;
  }

  HWY_INLINE Floats exact_sum() const {
    ExactSum sum;
    for_each([&](int64_t index) { sum.add(inside(index, value(index), splat(0.0F))); });
    return splat(static_cast<float>(sum.of_all_lanes()));
  }

  /// Its order is defined, so no vector can help.
  HWY_INLINE Floats product() const { return splat(std::accumulate(values, values + length, 1.0F, std::multiplies())); }

 private:
  HWY_INLINE Floats inside(int64_t index, Floats vector, Floats beyond) const {
    return HWY_LIKELY(length - index >= kLanes) ? vector
                                                : hn::IfThenElse(hn::FirstN(kFloats, length - index), vector, beyond);
  }
};

struct AcrossFibers {
  const float* values;
  float* results;
  int64_t length;
  int64_t stride;  ///< of both arrays
  int64_t fibers;  ///< from the first lane on; there may be more than lanes

  HWY_INLINE Floats value(int64_t index) const { return load(values + index * stride); }
  HWY_INLINE Floats result(int64_t index) const { return load(results + index * stride); }
  HWY_INLINE void put(int64_t index, Floats vector) const { store(vector, results + index * stride, fibers); }
  HWY_INLINE void put_reduced(Floats vector) const { put(0, vector); }
  HWY_INLINE static Floats entry(const float* array, int64_t index) { return splat(array[index]); }
  HWY_INLINE static Floats position(int64_t index) { return splat(static_cast<float>(index)); }

  template <typename Visit>
  HWY_INLINE void for_each(Visit visit) const {
    for (int64_t index = 0; index < length; ++index) visit(index);
  }

  static void activate_results(const ls_activation& activation, std::span<const AcrossFibers> bundles) {
    const AcrossFibers& first = bundles[0];
    const int64_t width = std::min(first.fibers, std::ssize(bundles) * kLanes);
    if (width == first.stride) return activate(activation, first.results, first.results, first.length * width);
    first.for_each([&](int64_t index) {
      activate(activation, first.results + index * first.stride, first.results + index * first.stride, width);
    });
  }

  template <typename Term>
  HWY_INLINE Floats largest(Term term) const {
    Floats best = splat(-kit::kInfinity);
    for_each([&](int64_t index) { best = greater_of(term(index), best); });
    return best;
  }

  template <typename Term>
  HWY_INLINE Floats interleaved_sum(Term term) const {
    return kit::interleaved_sum<VectorMath>(length, term);
  }

  HWY_INLINE Floats exact_sum() const {
    ExactSum sum;
    for_each([&](int64_t index) { sum.add(value(index)); });
    return sum.result();
  }

  HWY_INLINE Floats product() const {
    Floats product = splat(1.0F);
    for_each([&](int64_t index) { product *= value(index); });
    return product;
  }
};

inline constexpr int64_t kMostBundles = 16;

/// Decodes tiles of whole fibers, has each bundle in them computed, and encodes the results.
class FiberKernel : public RangeKernel {
 protected:
  /// `element_work` counts as kItemWork does.
  FiberKernel(const ls_problem& problem, const char* kernel_name, int64_t element_work);

  virtual const Decoder& decoder() const = 0;
  /// A pass over one bundle is mostly a chain that waits for itself, so each pass should go over all of them in turn.
  virtual void compute(std::span<const AlongFiber> bundles) const = 0;
  virtual void compute(std::span<const AcrossFibers> bundles) const = 0;
  /// May change a run of results before it is encoded.
  virtual void finish(float* /*results*/, int64_t /*position*/, int64_t /*count*/) const {}

  int64_t fiber_length() const { return shape_.length; }

 private:
  void run_range(const ls_buffers& buffers, int64_t first, int64_t end) const final;
  void run_slabs(const ls_buffers& buffers, int64_t first, int64_t count) const;
  void run_columns(const ls_buffers& buffers, int64_t slab, int64_t first, int64_t count) const;
  template <typename BundleAt>
  void compute_each(int64_t count, BundleAt bundle_at) const;
  void compute_columns(const float* values, float* results, int64_t count) const;
  void write(const ls_buffers& buffers, float* results, int64_t position, int64_t count) const;

  FiberShape shape_;
  int64_t result_length_;
  Encoder encoder_;
  int64_t tile_columns_;
  int64_t tile_slabs_;
  Scratch<float> values_;
  Scratch<float> results_;
};

}  // namespace layerscope::cpu
