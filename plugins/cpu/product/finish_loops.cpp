#include "product/finish_loops.h"

#include "product/pixel_writers.h"

namespace layerscope::cpu {
namespace {

template <typename Channels, ls_element kElement>
void store_elements(const Epilogue& epilogue, const SumBlock& shared_block, const BlockTarget& shared_target) {
  const SumBlock block = shared_block;
  const BlockTarget target = shared_target;
  for (int64_t first = 0; first < block.width; first += kLanes) {
    const Channels channels(epilogue, block.channel + first);
    const Ints zero = load(&epilogue.zero[block.channel + first]);
    const uint32_t* sums = block.sums + first;
    int64_t at = first * int64_t{sizeof(Stored<kElement>)};
    for (int64_t pixel = 0; pixel < block.pixels; ++pixel, sums += block.pitch, at += target.pitch) {
      const Floats value = channels.template value<kElement>(sums, target.residual + at);
      auto* to = reinterpret_cast<Stored<kElement>*>(target.output + at);
      if constexpr (kElement == LS_U8 || kElement == LS_I16) {
        store_narrowed(round_to_ints(channels.saturated(value)) + zero, to, block.width - first);
      } else {
        store_floats<kElement>(channels.bounded(value), to, block.width - first);
      }
    }
  }
}

/// Only for vectors of whole bytes.
template <typename Channels>
void store_bits(const Epilogue& epilogue, const SumBlock& shared_block, const BlockTarget& shared_target) {
  const SumBlock block = shared_block;
  const BlockTarget target = shared_target;
  constexpr int64_t kBytes = std::max<int64_t>(kLanes / 8, 1);
  for (int64_t first = 0; first < block.width; first += kLanes) {
    const Channels channels(epilogue, block.channel + first);
    // Nothing reaches NaN, so lanes past the last channel stay clear.
    const Floats threshold = hn::IfThenElse(hn::FirstN(kFloats, std::min(kLanes, block.width - first)),
                                            load(&epilogue.threshold[block.channel + first]), hn::NaN(kFloats));
    const uint32_t* sums = block.sums + first;
    for (int64_t pixel = 0, at = first / 8; pixel < block.pixels; ++pixel, sums += block.pitch, at += target.pitch) {
      const uint32_t bits = bits_of(channels.template value<LS_BIT>(sums, target.residual + at) >= threshold);
      std::memcpy(target.output + at, &bits, kBytes);
    }
  }
  if (block.channel + block.width < epilogue.threshold.size()) return;
  for (int64_t filling = block.pitch / 8; filling < target.bytes_to_row_end; filling += kBytes) {
    for (int64_t pixel = 0; pixel < block.pixels; ++pixel)
      std::memset(target.output + pixel * target.pitch + filling, 0, kBytes);
  }
}

#if LAYERSCOPE_PACKS_BYTES

template <typename Writer>
HWY_FLATTEN void write_block(const Epilogue& epilogue, const SumBlock& block, const BlockTarget& target) {
  const Writer writer(epilogue, block.channel, block.width, target);
  const auto* sums = reinterpret_cast<const int32_t*>(block.sums);
  const int64_t pixels = block.pixels;
  const auto sums_from = [sums](int64_t first) {
    return [=](int pixel, int vector) { return load(sums + ((first + pixel) * Writer::kVectors + vector) * kLanes); };
  };
  int64_t pixel = 0;
  for (; pixel + Writer::kPixels <= pixels; pixel += Writer::kPixels)
    writer.template write<Writer::kPixels>(pixel, sums_from(pixel));
  for (; Writer::kPixels > 1 && pixel < pixels; ++pixel) writer.template write<1>(pixel, sums_from(pixel));
}

template <template <typename, int> typename Writer, typename Channels>
void write_pixels(const Epilogue& epilogue, const SumBlock& block, const BlockTarget& target) {
  if constexpr (kPanelVectors == 4) {
    if (block.width > 3 * kLanes) return write_block<Writer<Channels, 4>>(epilogue, block, target);
    if (block.width > 2 * kLanes) return write_block<Writer<Channels, 3>>(epilogue, block, target);
  }
  if (block.width > kLanes) return write_block<Writer<Channels, 2>>(epilogue, block, target);
  write_block<Writer<Channels, 1>>(epilogue, block, target);
}

#endif

template <typename Channels>
FinishFunction storing_loop_of(const Convolution& convolution) {
  const ls_element element = convolution.output.format.element;
  if (element == LS_F32) return store_elements<Channels, LS_F32>;
#if HWY_TARGET == HWY_AVX3
  if (element == LS_BF16 && has_bf16_dot()) return write_pixels<Bf16Writer, Channels>;
#endif
  if (element == LS_BF16) return store_elements<Channels, LS_BF16>;
  if (element == LS_F16) return store_elements<Channels, LS_F16>;
  if (element == LS_I16) return store_elements<Channels, LS_I16>;
#if LAYERSCOPE_PACKS_BYTES
  if (element == LS_U8) return write_pixels<ByteWriter, Channels>;
#else
  if (element == LS_U8) return store_elements<Channels, LS_U8>;
#endif
  const int64_t per_group = convolution.outputs / convolution.groups;
  const bool whole_vectors = convolution.groups == 1 || per_group % kLanes == 0 || convolution.in_slices;
  return kLanes >= 8 && whole_vectors ? store_bits<Channels> : nullptr;
}

}  // namespace

FinishFunction storing_loop(const Convolution& convolution, bool integer_sums) {
  if (convolution.residual == nullptr) {
    return (integer_sums ? storing_loop_of<ChannelVector<true, false>>
                         : storing_loop_of<ChannelVector<false, false>>)(convolution);
  }
  if (!Epilogue::is_linear(convolution)) return nullptr;
  return (integer_sums ? storing_loop_of<ChannelVector<true, true>>
                       : storing_loop_of<ChannelVector<false, true>>)(convolution);
}

}  // namespace layerscope::cpu
