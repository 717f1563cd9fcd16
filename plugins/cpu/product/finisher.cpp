#include "product/finisher.h"

#include "base/vector_math.h"
#include "product/finish_loops.h"

namespace layerscope::cpu {
namespace {

/// The epilogue applies the output's scales itself.
Encoder unscaled_encoder(ls_tensor tensor) {
  const std::vector<float> ones(std::max(tensor.format.count, 1), 1);
  tensor.format.scale = ones.data();
  return Encoder(tensor);
}

}  // namespace

Finisher::Finisher(const Convolution& convolution, bool integer_sums)
    : epilogue_(convolution, integer_sums),
      channels_(convolution.outputs),
      pixel_bytes_(kit::row_bytes(convolution.output)),
      element_bits_(kit::element_bits(convolution.output.format.element)),
      output_slot_(convolution.output_slot),
      residual_slot_(convolution.residual_slot),
      finish_(storing_loop(convolution, epilogue_.leaves_integers())),
      encoder_(unscaled_encoder(convolution.output)) {
  if (convolution.residual != nullptr) residual_decoder_.emplace(Decoder::unscaled(*convolution.residual));
}

BlockTarget Finisher::target_of(const SumBlock& block, const ls_buffers& buffers) const {
  const int64_t start = block.first_pixel * pixel_bytes_ + block.channel * element_bits_ / 8;
  const int residual = residual_slot_ >= 0 ? residual_slot_ : output_slot_;
  return {static_cast<uint8_t*>(buffers.tensors[output_slot_]) + start, block.pixel_step * pixel_bytes_,
          static_cast<const uint8_t*>(buffers.tensors[residual]) + start,
          pixel_bytes_ - block.channel * element_bits_ / 8};
}

Finisher::FloatTarget Finisher::float_target(const SumBlock& block, const ls_buffers& buffers) const {
  const BlockTarget target = target_of(block, buffers);
  FloatEnding ending = epilogue_.float_ending(block.channel);
  if (residual_slot_ >= 0) ending.residual = reinterpret_cast<const float*>(target.residual);
  return {ending, reinterpret_cast<float*>(target.output), block.pixel_step * channels_};
}

void Finisher::finish(const SumBlock& block, const ls_buffers& buffers) const {
  epilogue_.activate(block);
  finish_ != nullptr ? finish_(epilogue_, block, target_of(block, buffers)) : finish_in_passes(block, buffers);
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
      const Floats sum =
          epilogue_.leaves_integers() ? to_floats(hn::BitCast(kInts, load(row + index))) : load(row + index);
      const Floats value = sum * entry(epilogue_.multiplier, index) + entry(epilogue_.offset, index);
      return residual_decoder_ ? value + load(&residual[index]) * entry(epilogue_.residual_multiplier, index) : value;
    });
  }
  if (residual_decoder_) activate(epilogue_.activation, values, values, block.pixels * block.pitch);
  for (int64_t pixel = 0; pixel < block.pixels; ++pixel) {
    float* row = values + pixel * block.pitch;
    generate(row, round_up(block.width, kLanes), [&](int64_t index) {
      const Floats value =
          residual_decoder_ ? load(row + index) * entry(epilogue_.output_multiplier, index) : load(row + index);
      return lesser_of(entry(epilogue_.high, index), greater_of(entry(epilogue_.low, index), value));
    });
    encoder_.encode(row, buffers.tensors[output_slot_], position_of(pixel), block.width);
  }
}

}  // namespace layerscope::cpu
