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
                        Buffer<int32_t>(count),
                        Buffer<uint8_t>(count)};
  const ls_format& output = convolution.output.format;
  for (int64_t channel = 0; channel < count; ++channel) {
    if (adds && kit::has_codes(convolution.residual->format)) {
      tables.residual_zero[channel] = static_cast<float>(kit::zero_of(convolution.residual->format, channel));
    }
    if (kit::has_codes(output)) tables.zero[channel] = kit::zero_of(output, channel);
    if (output.element == LS_U8) {
      const float low = std::min(epilogue.low[channel], epilogue.high[channel]);
      tables.lowest_byte[channel] = static_cast<uint8_t>(std::lrint(low) + tables.zero[channel]);
    }
  }
  return tables;
}

}  // namespace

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
      keep_(keeping_loop(convolution, integer_sums)),
      encoder_(unit_coder<Encoder>(convolution.output)) {
  if (convolution.residual != nullptr) residual_decoder_.emplace(unit_coder<Decoder>(*convolution.residual));
}

bool Finisher::can_keep(const Convolution& convolution) { return keeping_loop(convolution, false) != nullptr; }

BlockTarget Finisher::target_of(const SumBlock& block, const ls_buffers& buffers) const {
  const int64_t start = block.first_pixel * pixel_bytes_ + block.channel * element_bits_ / 8;
  const int residual = residual_slot_ >= 0 ? residual_slot_ : output_slot_;
  return {static_cast<uint8_t*>(buffers.tensors[output_slot_]) + start, block.pixel_step * pixel_bytes_,
          static_cast<const uint8_t*>(buffers.tensors[residual]) + start};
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
