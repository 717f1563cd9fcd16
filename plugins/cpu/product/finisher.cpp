#include "product/finisher.h"

#include <cmath>

#include "base/vector_math.h"
#include "product/finish_loops.h"

namespace layerscope::cpu {
namespace {

Buffer<float> table_of(const float* entries, int64_t count, float absent) {
  if (entries != nullptr) return {entries, count};
  Buffer<float> table(count);
  std::fill_n(table.data(), count, absent);
  return table;
}

/// The epilogue applies the output's scales itself.
Encoder unscaled_encoder(ls_tensor tensor) {
  const std::vector<float> ones(std::max(tensor.format.count, 1), 1);
  tensor.format.scale = ones.data();
  return Encoder(tensor);
}

}  // namespace

EpilogueTables tables_of(const Convolution& convolution) {
  const ls_epilogue& epilogue = convolution.epilogue;
  const int64_t count = convolution.outputs;
  const bool adds = convolution.residual != nullptr;
  EpilogueTables tables{table_of(convolution.product.multiplier, count, 1),
                        table_of(convolution.product.offset, count, 0),
                        table_of(adds ? epilogue.residual_multiplier : nullptr, count, 1),
                        Buffer<float>(count),
                        table_of(epilogue.output_multiplier, count, 1),
                        {epilogue.low, count},
                        {epilogue.high, count},
                        Buffer<int32_t>(count)};
  const ls_format& output = convolution.output.format;
  for (int64_t channel = 0; channel < count; ++channel) {
    if (adds && kit::has_codes(convolution.residual->format)) {
      tables.residual_zero[channel] = static_cast<float>(kit::zero_of(convolution.residual->format, channel));
    }
    if (kit::has_codes(output)) tables.zero[channel] = kit::zero_of(output, channel);
  }
  return tables;
}

bool has_float_ending(const Convolution& convolution) {
  const ls_epilogue& epilogue = convolution.epilogue;
  const bool plain_residual =
      convolution.residual == nullptr ||
      (convolution.residual->format.element == LS_F32 &&
       std::count(epilogue.residual_multiplier, epilogue.residual_multiplier + convolution.outputs, 1.0F) ==
           convolution.outputs);
  return !convolution.is_integer() && convolution.output.format.element == LS_F32 && plain_residual &&
         epilogue.activation.kind == LS_IDENTITY && epilogue.output_multiplier == nullptr;
}

FloatEnding float_ending(const EpilogueTables& tables, int64_t channel) {
  return {&tables.offset[channel], &tables.low[channel], &tables.high[channel]};
}

Finisher::Finisher(const Convolution& convolution, bool integer_sums)
    : tables_(tables_of(convolution)),
      activation_(convolution.epilogue.activation),
      integer_sums_(integer_sums),
      channels_(convolution.outputs),
      pixel_bytes_(kit::row_bytes(convolution.output)),
      element_bits_(kit::element_bits(convolution.output.format.element)),
      output_slot_(convolution.output_slot),
      residual_slot_(convolution.residual_slot),
      finish_(storing_loop(convolution, integer_sums)),
      has_float_ending_(cpu::has_float_ending(convolution)),
      encoder_(unscaled_encoder(convolution.output)) {
  if (convolution.residual != nullptr) residual_decoder_.emplace(Decoder::unscaled(*convolution.residual));
}

BlockTarget Finisher::target_of(const SumBlock& block, const ls_buffers& buffers) const {
  const int64_t start = block.first_pixel * pixel_bytes_ + block.channel * element_bits_ / 8;
  const int residual = residual_slot_ >= 0 ? residual_slot_ : output_slot_;
  return {static_cast<uint8_t*>(buffers.tensors[output_slot_]) + start, block.pixel_step * pixel_bytes_,
          static_cast<const uint8_t*>(buffers.tensors[residual]) + start};
}

Finisher::FloatTarget Finisher::float_target(const SumBlock& block, const ls_buffers& buffers) const {
  const BlockTarget target = target_of(block, buffers);
  FloatEnding ending = float_ending(tables_, block.channel);
  if (residual_slot_ >= 0) ending.residual = reinterpret_cast<const float*>(target.residual);
  return {ending, reinterpret_cast<float*>(target.output), block.pixel_step * channels_};
}

void Finisher::finish(const SumBlock& block, const ls_buffers& buffers) const {
  finish_ != nullptr ? finish_(tables_, block, target_of(block, buffers)) : finish_in_passes(block, buffers);
}

void Finisher::prefetch(const SumBlock& block, const ls_buffers& buffers) const {
  if (finish_ == nullptr) return;
  const BlockTarget target = target_of(block, buffers);
  const int64_t bytes = block.width * element_bits_ / 8;
  for (int64_t start = 0; start < block.pixels * target.pitch; start += target.pitch) {
    for (int64_t at = start; at < start + bytes; at += LS_ALIGNMENT) {
      __builtin_prefetch(target.output + at, 1);
      if (residual_slot_ >= 0) __builtin_prefetch(target.residual + at);
    }
  }
}

void Finisher::finish_in_passes(const SumBlock& block, const ls_buffers& buffers) const {
  auto* values = reinterpret_cast<float*>(block.sums);
  const auto entry = [&](const Buffer<float>& table, int64_t index) { return load(&table[block.channel + index]); };
  const auto position_of = [&](int64_t pixel) {
    return (block.first_pixel + pixel * block.pixel_step) * channels_ + block.channel;
  };
  std::array<float, kPanelWidth + kLanes> residual{};
  for (int64_t pixel = 0; pixel < block.pixels; ++pixel) {
    float* row = values + pixel * block.pitch;
    if (residual_decoder_) {
      residual_decoder_->decode(buffers.tensors[residual_slot_], position_of(pixel), block.width, residual.data());
    }
    generate(row, round_up(block.width, kLanes), [&](int64_t index) {
      const Floats sum = integer_sums_ ? to_floats(hn::BitCast(kInts, load(row + index))) : load(row + index);
      const Floats value = sum * entry(tables_.multiplier, index) + entry(tables_.offset, index);
      return residual_decoder_ ? value + load(&residual[index]) * entry(tables_.residual_multiplier, index) : value;
    });
  }
  if (activation_.kind != LS_IDENTITY) activate(activation_, values, values, block.pixels * block.pitch);
  for (int64_t pixel = 0; pixel < block.pixels; ++pixel) {
    float* row = values + pixel * block.pitch;
    generate(row, round_up(block.width, kLanes), [&](int64_t index) {
      const Floats value = load(row + index) * entry(tables_.output_multiplier, index);
      return lesser_of(entry(tables_.high, index), greater_of(entry(tables_.low, index), value));
    });
    encoder_.encode(row, buffers.tensors[output_slot_], position_of(pixel), block.width);
  }
}

}  // namespace layerscope::cpu
