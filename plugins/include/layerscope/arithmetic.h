#pragma once

#include <layerscope/elementary.h>
#include <layerscope/plugin.h>

#include <algorithm>
#include <cstdint>

/// The pieces of docs/operations.md that every plugin must compute alike, for any policy of layerscope/elementary.h.
namespace layerscope::kit {

/// A function object for one ls_elementwise_kind.
template <ls_elementwise_kind kind, typename M = ScalarMath>
struct Combiner {
  using Value = typename M::Value;

  LS_INLINE Value operator()(Value a, Value b) const {
    if constexpr (kind == LS_SUBTRACT) return a - b;
    if constexpr (kind == LS_MULTIPLY) return a * b;
    if constexpr (kind == LS_DIVIDE) return a / b;
    if constexpr (kind == LS_MIN) return M::select(M::equal(a, a), M::min(a, b), a);
    if constexpr (kind == LS_MAX) return M::select(M::equal(a, a), M::max(a, b), a);
    if constexpr (kind == LS_POWER) return Math<M>::power(a, b);
    if constexpr (kind == LS_PRELU) return M::select(M::less(a, M::constant(0)), a * b, a);
    if constexpr (kind == LS_AND) return truth(a) * truth(b);
    if constexpr (kind == LS_OR) return M::max(truth(a), truth(b));
    if constexpr (kind == LS_XOR) return M::abs(truth(a) - truth(b));
    if constexpr (kind == LS_EQUAL) return number(M::equal(a, b));
    if constexpr (kind == LS_LESS) return number(M::less(a, b));
    if constexpr (kind == LS_LESS_OR_EQUAL) return number(M::less_or_equal(a, b));
    return a + b;
  }

 private:
  LS_INLINE static Value number(typename M::Mask mask) { return M::select(mask, M::constant(1), M::constant(0)); }
  LS_INLINE static Value truth(Value x) { return number(M::less(M::constant(0), x)); }
};

/// Returns `use(combiner)` for the kind's Combiner.
template <typename M = ScalarMath, typename Use>
LS_INLINE decltype(auto) with_combiner(ls_elementwise_kind kind, Use&& use) {
#define LS_CASE(kind) \
  case kind:          \
    return use(Combiner<kind, M>{})
  switch (kind) {
    LS_CASE(LS_SUBTRACT);
    LS_CASE(LS_MULTIPLY);
    LS_CASE(LS_DIVIDE);
    LS_CASE(LS_MIN);
    LS_CASE(LS_MAX);
    LS_CASE(LS_POWER);
    LS_CASE(LS_PRELU);
    LS_CASE(LS_AND);
    LS_CASE(LS_OR);
    LS_CASE(LS_XOR);
    LS_CASE(LS_EQUAL);
    LS_CASE(LS_LESS);
    LS_CASE(LS_LESS_OR_EQUAL);
    case LS_ADD:
      break;
  }
#undef LS_CASE
  return use(Combiner<LS_ADD, M>{});
}

inline constexpr int kPartialSums = 16;

/// Adds up the partial sums of an interleaved sum, overwriting them: i takes i + 8, then i + 4, i + 2 and i + 1.
template <typename Value>
LS_INLINE Value fold_partial_sums(Value* partial) {
  for (int width = kPartialSums / 2; width > 0; width /= 2) {
    for (int index = 0; index < width; ++index) partial[index] = partial[index] + partial[index + width];
  }
  return partial[0];
}

/// The sum of term(0)…term(count − 1), where term i is added to partial sum i mod 16. A kernel gets these bits with
/// lanes along the summed axis, at any width up to 16, or across it.
template <typename M = ScalarMath, typename Term>
LS_INLINE typename M::Value interleaved_sum(int64_t count, Term&& term) {
  typename M::Value partial[kPartialSums];
  for (auto& sum : partial) sum = M::constant(0);
  for (int64_t index = 0; index < count; ++index) {
    partial[index % kPartialSums] = partial[index % kPartialSums] + term(index);
  }
  return fold_partial_sums(partial);
}

/// LS_LRN's result for `x`, given the sum of the squares in its window.
template <typename M = ScalarMath>
LS_INLINE typename M::Value local_response(const ls_lrn& lrn, typename M::Value x, typename M::Value squares) {
  const auto base = squares * M::constant(lrn.alpha / static_cast<float>(lrn.size)) + M::constant(lrn.bias);
  if (lrn.beta == 0.75F) {
    const auto root = M::sqrt(base);
    return x / (root * M::sqrt(root));
  }
  return x / Math<M>::power(base, M::constant(lrn.beta));
}

/// One axis's share of what an average divides by: the taps of output position `position` that lie in an input of
/// `size` positions or, if padding counts, in the padded input.
inline int64_t counted_taps(const ls_pool& pool, int axis, int64_t position, int64_t size) {
  const ls_window& window = pool.window;
  const int64_t low = pool.count_padding != 0 ? -window.pad_begin[axis] : 0;
  const int64_t end = pool.count_padding != 0 ? size + window.pad_end[axis] : size;
  const int64_t start = position * window.stride[axis] - window.pad_begin[axis];
  const auto taps_before = [&](int64_t limit) {
    return std::clamp<int64_t>((limit - start + window.dilation[axis] - 1) / window.dilation[axis], 0,
                               window.kernel[axis]);
  };
  return taps_before(end) - taps_before(low);
}

/// The position that `position` reads in an input of `size` positions, or −1 for zero padding.
inline int64_t padded_position(ls_padding padding, int64_t position, int64_t size) {
  if (position >= 0 && position < size) return position;
  if (padding == LS_PAD_ZERO) return -1;
  if (padding == LS_PAD_EDGE) return position < 0 ? 0 : size - 1;
  return position < 0 ? -position : 2 * (size - 1) - position;
}

}  // namespace layerscope::kit
