#include "product/stager.h"

#include <algorithm>

namespace layerscope::cpu {
namespace {

template <typename Code>
void fill_zero_points(const Convolution& convolution, ls_element operand, Code* codes) {
  const ls_format& format = convolution.input.format;
  for (int64_t channel = 0; channel < convolution.inputs; ++channel) {
    codes[channel] = static_cast<Code>(kit::zero_of(format, channel) + operand_shift(format, operand));
  }
}

template <typename Code>
void expand_bits(const void* input, int64_t first_pixel, int64_t pixels, int64_t length, int32_t set, Code* codes) {
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    const int64_t start = (first_pixel + pixel) * round_up(length, 32);
    for (int64_t index = 0; index < length; index += kLanes) {
      const auto bits = hn::RebindMask(kInts, mask_of(load_bits(input, start + index)));
      store_narrowed(hn::IfThenElseZero(bits, splat(set)), codes + pixel * length + index, length - index);
    }
  }
}

}  // namespace

Stager::Stager(const Convolution& convolution, ls_element operand, int64_t band_rows)
    : axes_(convolution.axes),
      padding_(convolution.padding),
      element_(convolution.input.format.element),
      operand_(operand),
      operand_bits_(kit::element_bits(operand)),
      set_bit_(1 + operand_shift(convolution.input.format, operand)),
      band_rows_(band_rows),
      group_inputs_(convolution.inputs / convolution.groups),
      channel_planes_(convolution.planar ? convolution.inputs : 1),
      pixel_length_(convolution.planar ? 1 : convolution.inputs),
      pixel_pitch_(operand == LS_BIT ? round_up(pixel_length_, 32) : pixel_length_),
      zero_pixels_(to_bytes(pixel_pitch_) * channel_planes_),
      decoder_(convolution.input) {
  if (operand == LS_U8) fill_zero_points(convolution, operand, zero_pixels_.data());
  if (operand == LS_I16) fill_zero_points(convolution, operand, reinterpret_cast<int16_t*>(zero_pixels_.data()));

  // Half of a last pair of bf16 could lie in the tensor's slack, and a NaN there survives a weight of zero.
  const bool odd_pairs = operand == LS_BF16 && (convolution.planar || group_inputs_ % 2 != 0);
  const bool copies = element_ != operand || odd_pairs || std::ranges::any_of(axes_, &WindowAxis::reads_padding) ||
                      kit::byte_size(convolution.input) > INT32_MAX;
  line_pitch_ = pixel_pitch_ * (copies ? axes_[2].extent(axes_[2].outputs) : axes_[2].input);
  plane_pitch_ = line_pitch_ * (copies ? axes_[1].extent(band_rows) : axes_[1].input);
  const int64_t planes = channel_planes_ * std::max<int64_t>(1, std::ssize(axes_[0].taps));
  if (copies) bytes_ = round_up(to_bytes(plane_pitch_ * planes) + 4, LS_ALIGNMENT);
}

std::vector<int32_t> Stager::row_offsets() const {
  std::vector<int32_t> offsets;
  for (int64_t row = 0; row < band_rows_; ++row) {
    for (int64_t column = 0; column < axes_[2].outputs; ++column) {
      offsets.push_back(static_cast<int32_t>(
          to_bytes(row * axes_[1].stride * line_pitch_ + column * axes_[2].stride * pixel_pitch_)));
    }
  }
  return offsets;
}

std::vector<Operand> Stager::operands() const {
  const auto& [depth, height, width] = axes_;
  const int64_t taps = depth.kernel * height.kernel * width.kernel;
  const int64_t channel_pitch = channel_planes_ > 1 ? plane_pitch_ : 1;
  std::vector<Operand> operands;
  for (int64_t order = 0; order < std::ssize(depth.taps); ++order) {
    const int64_t plane = bytes_ > 0 ? order : depth.taps[order].offset;
    for (const WindowAxis::Tap& y : height.taps) {
      for (const WindowAxis::Tap& x : width.taps) {
        const int64_t position = plane * plane_pitch_ + y.offset * line_pitch_ + x.offset * pixel_pitch_;
        const int64_t tap = (depth.taps[order].index * height.kernel + y.index) * width.kernel + x.index;
        for (int64_t channel = 0; channel < group_inputs_; ++channel) {
          operands.push_back({position + channel * channel_pitch, channel * taps + tap});
        }
      }
    }
  }
  return operands;
}

const uint8_t* Stager::start(const Band& band, const void* input, const uint8_t* copy) const {
  if (bytes_ > 0) return copy;
  const auto& [depth, height, width] = axes_;
  const int64_t plane = band.image * channel_planes_ * depth.input + depth.origin + band.plane * depth.stride;
  const int64_t line = height.origin + band.first_row * height.stride;
  return static_cast<const uint8_t*>(input) +
         to_bytes(plane * plane_pitch_ + line * line_pitch_ + width.origin * pixel_pitch_);
}

/// The input position that stands at `position`, or −1 for a zero.
int64_t Stager::source_of(const WindowAxis& axis, int64_t position) const {
  if (position >= 0 && position < axis.input) return position;
  if (padding_ == LS_PAD_ZERO) return -1;
  const int64_t edge = position < 0 ? 0 : axis.input - 1;
  return padding_ == LS_PAD_EDGE ? edge : 2 * edge - position;
}

void Stager::stage(const Band& band, const void* input, uint8_t* copy, int64_t part, int64_t parts) const {
  if (bytes_ == 0) return;
  const auto& [depth, height, width] = axes_;
  const int64_t lines = height.extent(band.rows);
  const int64_t planes = channel_planes_ * std::ssize(depth.taps);
  for (int64_t plane = 0; plane < planes; ++plane) {
    const int64_t channel = channel_planes_ > 1 ? plane : 0;
    const int64_t z = source_of(depth, depth.origin + band.plane * depth.stride + depth.taps[plane - channel].offset);
    const int64_t source_plane = (band.image * channel_planes_ + channel) * depth.input + z;
    const uint8_t* zero = &zero_pixels_[to_bytes(channel)];
    uint8_t* first_line = copy + to_bytes(plane * plane_pitch_);
    for (int64_t line = lines * part / parts; line < lines * (part + 1) / parts; ++line) {
      const int64_t y = source_of(height, height.origin + band.first_row * height.stride + line);
      stage_line(input, z < 0 || y < 0 ? -1 : source_plane * height.input + y, zero,
                 first_line + to_bytes(line * line_pitch_));
    }
    const bool gap_follows = plane == planes - 1 || band.rows < band_rows_;
    if (operand_ == LS_BF16 && gap_follows && part == parts - 1)
      std::memset(first_line + to_bytes(lines * line_pitch_), 0, 2);
  }
}

void Stager::stage_line(const void* input, int64_t source_line, const uint8_t* zero, uint8_t* line) const {
  const WindowAxis& width = axes_[2];
  const int64_t pixel_bytes = to_bytes(pixel_pitch_);
  const int64_t columns = width.extent(width.outputs);
  for (int64_t column = 0; column < columns;) {
    const int64_t position = width.origin + column;
    const int64_t x = source_line < 0 ? -1 : source_of(width, position);
    const int64_t run = x >= 0 && x == position ? std::min(columns - column, width.input - x) : 1;
    if (x < 0) {
      generate(line + column * pixel_bytes, pixel_bytes, [zero](int64_t index) { return load(zero + index); });
    } else {
      convert(input, source_line * width.input + x, run, line + column * pixel_bytes);
    }
    column += run;
  }
}

void Stager::convert(const void* input, int64_t source_pixel, int64_t pixels, uint8_t* to) const {
  const auto* bytes = static_cast<const uint8_t*>(input);
  const int64_t first = source_pixel * pixel_length_;
  const int64_t count = pixels * pixel_length_;
  if (element_ == operand_) {
    const uint8_t* from = bytes + to_bytes(source_pixel * pixel_pitch_);
    generate(to, to_bytes(pixels * pixel_pitch_), [from](int64_t index) { return load(from + index); });
  } else if (operand_ == LS_F32) {
    decoder_.decode(input, first, count, reinterpret_cast<float*>(to));
  } else if (element_ == LS_U8) {
    generate(reinterpret_cast<int16_t*>(to), count, [from = bytes + first](int64_t index) {
      return hn::PromoteTo(Tag<int16_t>(), hn::LoadU(hn::Rebind<uint8_t, Tag<int16_t>>(), from + index));
    });
  } else if (operand_ == LS_U8) {
    expand_bits(input, source_pixel, pixels, pixel_length_, set_bit_, to);
  } else {
    expand_bits(input, source_pixel, pixels, pixel_length_, set_bit_, reinterpret_cast<int16_t*>(to));
  }
}

}  // namespace layerscope::cpu
