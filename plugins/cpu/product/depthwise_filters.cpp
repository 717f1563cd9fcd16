#include "product/depthwise_filters.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/dot.h"
#include "product/weight_bounds.h"

namespace layerscope::cpu {
namespace {

constexpr int64_t kLargestExactFloat = 1 << 24;

/// A weight or a code as it stands in row `row` of a word.
uint32_t word_field(DepthwiseForm form, float value, int64_t row) {
  const int bits = 32 / form.rows_per_word();
  const uint32_t top = form.has_integer_sums() ? static_cast<uint32_t>(static_cast<int32_t>(value)) << (32 - bits)
                                               : std::bit_cast<uint32_t>(value);
  return top >> (32 - bits) << (row * bits);
}

}  // namespace

DepthwiseForm depthwise_form(const Convolution& convolution) {
  const ls_element input = convolution.input.format.element;
  if (!convolution.is_integer()) {
    const bool pairs = input == LS_BF16 && convolution.product.weights.encoding == LS_WEIGHTS_BF16 && has_bf16_dot();
    return {pairs ? Arithmetic::Bf16Pairs : Arithmetic::Float};
  }
  const WeightBounds bounds = bounds_of(convolution);
  if (needs_wide_sums(bounds)) return {Arithmetic::Float, true};
  if (!kHasByteDot) return {bounds.largest_sum <= kLargestExactFloat ? Arithmetic::Float : Arithmetic::Pairs};
  return {input != LS_I16 && bounds.within(INT8_MIN, INT8_MAX) ? Arithmetic::Bytes : Arithmetic::Pairs};
}

DepthwiseFilters::DepthwiseFilters(const Convolution& convolution, DepthwiseForm form)
    : phases_(form.rows_per_word()), initial_(round_up(convolution.outputs, kSlice)), padding_(initial_.size()) {
  const int64_t rows = form.rows_per_word();
  for (int64_t first_row = 0; first_row < rows; ++first_row) {
    Phase& phase = phases_[first_row];
    for (const WindowAxis::Tap& tap : convolution.axes[1].taps) {
      const int64_t line = (first_row + tap.offset) / rows;
      if (phase.lines.empty() || phase.lines.back() != line) phase.lines.push_back(line);
    }
    phase.first_word = slice_words_;
    slice_words_ += std::ssize(phase.lines) * convolution.axes[2].kernel * kSlice;
  }
  words_ = WeightWords(divide_up(convolution.outputs, kSlice) * slice_words_);
  std::vector<float> taps(convolution.taps());
  for (int64_t channel = 0; channel < convolution.outputs; ++channel) {
    kit::unpack_row(convolution.product.weights, channel, taps.data());
    pack_channel(convolution, form, channel, taps);
  }
}

void DepthwiseFilters::pack_channel(const Convolution& convolution, DepthwiseForm form, int64_t channel,
                                    const std::vector<float>& taps) {
  const int64_t rows = form.rows_per_word();
  const int64_t width = convolution.axes[2].kernel;
  for (int64_t first_row = 0; first_row < rows; ++first_row) {
    const Phase& phase = phases_[first_row];
    uint32_t* words = &words_[channel / kSlice * slice_words_ + phase.first_word + channel % kSlice];
    int64_t line = 0;
    for (const WindowAxis::Tap& tap : convolution.axes[1].taps) {
      const int64_t row = first_row + tap.offset;
      if (phase.lines[line] != row / rows) ++line;
      for (int64_t column = 0; column < width; ++column) {
        words[(line * width + column) * kSlice] |= word_field(form, taps[tap.index * width + column], row % rows);
      }
    }
  }
  if (!convolution.is_integer()) return;
  const int32_t bias = convolution.product.bias[channel];
  initial_[channel] =
      form.has_integer_sums() || form.in_doubles ? bias : std::bit_cast<uint32_t>(static_cast<float>(bias));
  if (!form.has_integer_sums()) return;
  const ls_format& input = convolution.input.format;
  const int32_t zero = kit::zero_of(input, channel) + operand_shift(input, operand_element(form.arithmetic));
  initial_[channel] -=
      static_cast<uint32_t>(zero * static_cast<int64_t>(std::accumulate(taps.begin(), taps.end(), 0.0)));
  for (int64_t row = 0; row < rows; ++row) padding_[channel] |= word_field(form, static_cast<float>(zero), row);
}

bool DepthwiseFilters::pads_with_zero_words() const {
  return std::count(padding_.data(), padding_.data() + padding_.size(), 0) == padding_.size();
}

}  // namespace layerscope::cpu
