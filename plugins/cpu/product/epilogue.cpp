#include "product/epilogue.h"

#include <layerscope/activations.h>

#include <cmath>
#include <utility>

#include "base/interleaved.h"

namespace layerscope::cpu {
namespace {

Buffer<float> table_of(const float* entries, int64_t count, float absent) {
  if (entries != nullptr) return {entries, count};
  Buffer<float> table(count);
  std::fill_n(table.data(), count, absent);
  return table;
}

template <bool kIntegerSums, typename Activate>
HWY_INLINE void for_interleaved_sums(const Epilogue& epilogue, const SumBlock block, Activate activate) {
  const float* multipliers = &epilogue.first_multiplier[block.channel];
  const float* offsets = &epilogue.first_offset[block.channel];
  auto* values = reinterpret_cast<float*>(block.sums);
  int64_t channel = 0;
  for (const float* end = values + block.pixels * block.pitch; values < end; values += kInterleaved * kLanes) {
    FourFloats four;
#pragma GCC unroll 4
    for (int part = 0; part < kInterleaved; ++part) {
      const Floats sum = load(values + part * kLanes);
      four.parts[part] = (kIntegerSums ? to_floats(hn::BitCast(kInts, sum)) : sum) * load(multipliers + channel) +
                         load(offsets + channel);
      channel = channel + kLanes == block.pitch ? 0 : channel + kLanes;
    }
    four = activate(four);
#pragma GCC unroll 4
    for (int part = 0; part < kInterleaved; ++part) store(four.parts[part], values + part * kLanes);
  }
}

void scale_sums(const Epilogue& epilogue, const SumBlock& block) {
  auto* values = reinterpret_cast<float*>(block.sums);
  for (int64_t pixel = 0; pixel < block.pixels; ++pixel, values += block.pitch) {
    generate(values, block.pitch, [&](int64_t index) {
      const Floats sum =
          epilogue.integer_sums ? to_floats(hn::BitCast(kInts, load(values + index))) : load(values + index);
      return sum * load(&epilogue.first_multiplier[block.channel + index]) +
             load(&epilogue.first_offset[block.channel + index]);
    });
  }
}

void activate_any(const Epilogue& epilogue, const SumBlock& block) {
  scale_sums(epilogue, block);
  auto* values = reinterpret_cast<float*>(block.sums);
  cpu::activate(epilogue.activation, values, values, block.pixels * block.pitch);
}

template <ls_activation_kind kKind, bool kIntegerSums>
HWY_FLATTEN void activate_common(const Epilogue& epilogue, const SumBlock& block) {
  for_interleaved_sums<kIntegerSums>(
      epilogue, block, kit::Activator<kKind, InterleavedMath>{epilogue.activation.alpha, epilogue.activation.beta});
}

/// Float layers need not give the reference's bits, so they are spared its division.
HWY_FLATTEN void activate_float_silu(const Epilogue& epilogue, const SumBlock& block) {
  for_interleaved_sums<false>(epilogue, block, kit::tabulated_silu<4, InterleavedMath>);
}

template <bool kIntegerSums>
auto activation_pass_of(ls_activation_kind kind) {
  if (kind == LS_COARSE_SILU) return activate_common<LS_COARSE_SILU, kIntegerSums>;
  if (kind == LS_HARD_SWISH) return activate_common<LS_HARD_SWISH, kIntegerSums>;
  if (kind == LS_SILU) return activate_common<LS_SILU, kIntegerSums>;
  if (kind == LS_GELU) return activate_common<LS_GELU, kIntegerSums>;
  return kind == LS_LEAKY_RELU ? activate_common<LS_LEAKY_RELU, kIntegerSums> : activate_any;
}

/// The least unbounded value that is stored as a set bit: signs turn at 0, and 0 and 1 just above the tie.
float bit_threshold(const ls_format& output, float low, float high) {
  const float turn = kit::is_sign(output) ? 0 : std::nextafter(0.5F, 1.0F);
  if (high < turn) return kit::kNan;
  return low >= turn ? -kit::kInfinity : turn;
}

bool has_unit_residual(const Convolution& convolution) {
  const float* multipliers = convolution.epilogue.residual_multiplier;
  return std::count(multipliers, multipliers + convolution.outputs, 1.0F) == convolution.outputs;
}

}  // namespace

bool Epilogue::is_linear(const Convolution& convolution) {
  return convolution.epilogue.activation.kind == LS_IDENTITY && convolution.epilogue.output_multiplier == nullptr &&
         (convolution.residual == nullptr || convolution.residual->format.element == convolution.output.format.element);
}

bool Epilogue::activates_first(const Convolution& convolution) {
  return convolution.residual == nullptr && !is_linear(convolution);
}

Epilogue::Epilogue(const Convolution& convolution, bool has_integer_sums)
    : activation(convolution.epilogue.activation),
      integer_sums(has_integer_sums),
      multiplier(table_of(convolution.product.multiplier, convolution.outputs, 1)),
      offset(table_of(convolution.product.offset, convolution.outputs, 0)),
      output_multiplier(table_of(convolution.epilogue.output_multiplier, convolution.outputs, 1)),
      low(convolution.epilogue.low, convolution.outputs),
      high(convolution.epilogue.high, convolution.outputs),
      zero(convolution.outputs),
      is_float_ending_(!convolution.is_integer() && convolution.output.format.element == LS_F32 &&
                       is_linear(convolution) && (convolution.residual == nullptr || has_unit_residual(convolution))) {
  const int64_t count = convolution.outputs;
  if (activates_first(convolution)) {
    first_multiplier = std::exchange(multiplier, std::move(output_multiplier));
    first_offset = std::exchange(offset, Buffer<float>(count));
    activation_pass_ =
        integer_sums ? activation_pass_of<true>(activation.kind) : activation_pass_of<false>(activation.kind);
    if (activation.kind == LS_SILU && !convolution.is_integer() && kLanes == 16) activation_pass_ = activate_float_silu;
  } else if (convolution.is_integer() && !integer_sums) {
    first_multiplier = std::exchange(multiplier, table_of(nullptr, count, 1));
    first_offset = std::exchange(offset, Buffer<float>(count));
    activation_pass_ = scale_sums;
  }
  if (const ls_tensor* residual = convolution.residual) {
    residual_multiplier = {convolution.epilogue.residual_multiplier, count};
    residual_zero = Buffer<float>(count);
    residual_clear_bit = static_cast<float>(residual->format.lowest);
    for (int64_t channel = 0; kit::has_codes(residual->format) && channel < count; ++channel) {
      residual_zero[channel] = static_cast<float>(kit::zero_of(residual->format, channel));
    }
  }
  const ls_format& output = convolution.output.format;
  threshold = Buffer<float>(output.element == LS_BIT ? count : 0);
  for (int64_t channel = 0; kit::has_codes(output) && channel < count; ++channel) {
    zero[channel] = kit::zero_of(output, channel);
    if (output.element == LS_BIT) threshold[channel] = bit_threshold(output, low[channel], high[channel]);
  }
}

}  // namespace layerscope::cpu
