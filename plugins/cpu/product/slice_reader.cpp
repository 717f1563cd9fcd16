#include "base/codec.h"
#include "product/slice_source.h"
#include "product/weight_bounds.h"

namespace layerscope::cpu {
namespace {

/// Lanes past the last channel get the next pixel's values or slack, and are never stored.
class SliceReader final : public SliceSource {
 public:
  SliceReader(const Convolution& depthwise, DepthwiseForm form)
      : slot_(depthwise.input_slot),
        channels_(depthwise.inputs),
        height_(depthwise.axes[1].input),
        width_(depthwise.axes[2].input),
        rows_per_word_(form.rows_per_word()),
        set_bit_(1 + operand_shift(depthwise.input.format, LS_U8)),
        keeps_codes_(depthwise.is_integer()),
        decoder_(keeps_codes_ ? Decoder::unscaled(depthwise.input) : Decoder(depthwise.input)),
        zeros_(channels_) {
    for (int64_t channel = 0; keeps_codes_ && channel < channels_; ++channel) {
      zeros_[channel] = static_cast<float>(kit::zero_of(depthwise.input.format, channel));
    }
  }

  void fill(const ls_buffers& buffers, const SliceLine& line) const override {
    const void* input = buffers.tensors[slot_];
    if (rows_per_word_ == 4) return stack_elements<4>(input, line);
    if (rows_per_word_ == 2) return stack_elements<2>(input, line);
    const ls_element element = decoder_.element();
    if (element == LS_F32) return read_floats<LS_F32>(input, line);
    if (element == LS_BF16) return read_floats<LS_BF16>(input, line);
    if (element == LS_F16) return read_floats<LS_F16>(input, line);
    if (element == LS_U8 && keeps_codes_) return read_floats<LS_U8>(input, line);
    if (element == LS_I16 && keeps_codes_) return read_floats<LS_I16>(input, line);
    const int64_t channel = line.slice * kSlice;
    for (int64_t pixel = 0; pixel < width_; ++pixel) {
      decoder_.decode(input, (first_pixel(line) + pixel) * channels_ + channel, std::min(kSlice, channels_ - channel),
                      reinterpret_cast<float*>(line.words) + pixel * kSlice);
    }
  }

 private:
  int64_t first_pixel(const SliceLine& line) const { return (line.image * height_ + line.first_row) * width_; }

  template <ls_element kElement>
  void read_floats(const void* input, const SliceLine line) const {
    const int64_t pitch = channels_;
    const int64_t width = width_;
    for (int64_t first = 0; first < line.vectors * kLanes; first += kLanes) {
      const int64_t channel = line.slice * kSlice + first;
      const Floats zeros = load(&zeros_[channel]);
      const auto* from = static_cast<const Stored<kElement>*>(input) + first_pixel(line) * pitch + channel;
      auto* to = reinterpret_cast<float*>(line.words) + first;
      for (int64_t pixel = 0; pixel < width; ++pixel) {
        store(load_elements<kElement>(from + pixel * pitch) - zeros, to + pixel * kSlice);
      }
    }
  }

  template <int kRows>
  void stack_elements(const void* input, const SliceLine& line) const {
    if (decoder_.element() == LS_BIT) {
      return stack_rows<kRows>(line, round_up(channels_, 32), [input, set = splat(set_bit_)](int64_t position) {
        return hn::IfThenElseZero(hn::RebindMask(kInts, mask_of(load_bits(input, position))), set);
      });
    }
    const auto stack = [&](const auto* elements) {
      stack_rows<kRows>(line, channels_, [elements](int64_t position) { return load_widened(elements + position); });
    };
    decoder_.element() == LS_U8 ? stack(static_cast<const uint8_t*>(input))
                                : stack(static_cast<const uint16_t*>(input));
  }

  template <int kRows, typename Read>
  HWY_INLINE void stack_rows(const SliceLine line, int64_t pitch, Read read) const {
    constexpr int kBits = 32 / kRows;
    const int64_t width = width_;
    const Ints absent = splat(static_cast<int32_t>(~uint64_t{0} << (line.rows * kBits)));
    for (int64_t first = 0; first < line.vectors * kLanes; first += kLanes) {
      const Ints padding = hn::BitCast(kInts, load(line.padding + first)) & absent;
      int64_t position = first_pixel(line) * pitch + line.slice * kSlice + first;
      for (int64_t pixel = 0; pixel < width; ++pixel, position += pitch) {
        Ints word = padding | read(position);
        if (line.rows > 1) word |= hn::ShiftLeft<kBits>(read(position + width * pitch));
        if constexpr (kRows == 4) {
          if (line.rows > 2) word |= hn::ShiftLeft<2 * kBits>(read(position + 2 * width * pitch));
          if (line.rows > 3) word |= hn::ShiftLeft<3 * kBits>(read(position + 3 * width * pitch));
        }
        store(hn::BitCast(kWords, word), line.words + pixel * kSlice + first);
      }
    }
  }

  int slot_;
  int64_t channels_;
  int64_t height_;
  int64_t width_;
  int rows_per_word_;
  int32_t set_bit_;
  bool keeps_codes_;
  Decoder decoder_;
  Buffer<float> zeros_;
};

}  // namespace

std::unique_ptr<SliceSource> make_slice_reader(const Convolution& depthwise, DepthwiseForm form) {
  return std::make_unique<SliceReader>(depthwise, form);
}

}  // namespace layerscope::cpu
