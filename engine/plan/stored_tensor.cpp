#include "engine/plan/stored_tensor.h"

#include <layerscope/tensor_layout.h>

#include <algorithm>
#include <limits>

#include "engine/graph/error.h"

namespace layerscope {
namespace {

ls_element element_of(const Format& format) {
  if (format.encoding == Encoding::Float32) return LS_F32;
  if (format.encoding == Encoding::BFloat16) return LS_BF16;
  if (format.encoding == Encoding::Float16) return LS_F16;
  const auto [lowest_zero, highest_zero] = std::ranges::minmax(format.zeros);
  const bool one_bit = format.lowest == 0 && format.highest == 1 && lowest_zero == 0 && highest_zero == 0;
  if (format.encoding == Encoding::Sign || one_bit) return LS_BIT;
  const bool one_byte =
      std::min(format.lowest, lowest_zero) >= 0 && std::max(format.highest, highest_zero) <= UINT8_MAX;
  return one_byte ? LS_U8 : LS_I16;
}

/// The axes longer than 1, outermost first, renamed through `names`.
std::vector<int> memory_order(const ls_tensor& tensor, std::span<const int32_t> names = {}) {
  std::vector<int> order;
  for (int depth = 0; depth < tensor.rank; ++depth) {
    const int axis = kit::axis_at_depth(tensor, depth);
    if (tensor.shape[axis] > 1) order.push_back(names.empty() ? axis : names[axis]);
  }
  return order;
}

/// For two tensors whose elements lie in the same order: whether each is also encoded alike.
bool same_encoding(const StoredTensor& from, const StoredTensor& to) {
  Format format = to.format;
  format.axis = from.format.axis;
  if (format != from.format) return false;
  const ls_tensor source = from.describe();
  const ls_tensor target = to.describe();
  if (kit::row_length(source) != kit::row_length(target) &&
      (kit::row_pitch(source) != kit::row_length(source) || kit::row_pitch(target) != kit::row_length(target))) {
    return false;
  }
  return !format.per_channel() || kit::strides(source)[from.format.axis] == kit::strides(target)[to.format.axis];
}

}  // namespace

Format storable(Format format) {
  if (format.encoding != Encoding::Integer) return format;
  const int64_t low = std::min(format.lowest, std::ranges::min(format.zeros));
  const int64_t high = std::max(format.highest, std::ranges::max(format.zeros));
  if (high - low > UINT16_MAX) refuse("Codes from ", low, " to ", high, " do not fit 16 bits");

  int64_t shift = -low;
  if (high - low > UINT8_MAX) shift = low >= INT16_MIN && high <= INT16_MAX ? 0 : INT16_MIN - low;
  format.lowest += static_cast<int32_t>(shift);
  format.highest += static_cast<int32_t>(shift);
  for (int32_t& zero : format.zeros) zero += static_cast<int32_t>(shift);
  return format;
}

ls_format describe(const Format& format) {
  return {
      element_of(format),   format.lowest,      format.highest, format.axis, static_cast<int32_t>(format.scales.size()),
      format.scales.data(), format.zeros.data()};
}

ls_tensor StoredTensor::describe() const {
  ls_tensor tensor{
      .rank = static_cast<int32_t>(shape.size()), .layout = layout, .format = layerscope::describe(format)};
  std::ranges::copy(shape, tensor.shape);
  return tensor;
}

int64_t StoredTensor::bytes() const { return kit::byte_size(describe()); }

void StoredTensor::encode(std::span<const float> values, void* data) const {
  const ls_tensor tensor = describe();
  const kit::Strides strides = kit::strides(tensor);
  kit::Strides position{};
  int64_t offset = 0;
  for (const float value : values) {
    kit::encode(tensor.format, data, offset, position[format.axis], value, kit::Scaling::Divide);
    for (int axis = tensor.rank - 1; axis >= 0; --axis) {
      offset += strides[axis];
      if (++position[axis] < shape[axis]) break;
      offset -= strides[axis] * shape[axis];
      position[axis] = 0;
    }
  }
}

std::vector<float> StoredTensor::decode(const void* data) const {
  const ls_tensor tensor = describe();
  const int64_t count = kit::element_count(tensor);
  if (tensor.format.element == LS_F32)
    return {static_cast<const float*>(data), static_cast<const float*>(data) + count};

  const int64_t length = kit::row_length(tensor);
  const int64_t pitch = kit::row_pitch(tensor);
  const bool channels_in_row = format.axis == kit::innermost_axis(tensor);
  const int64_t channel_stride = kit::strides(tensor)[format.axis];
  std::vector<float> values(count);
  for (int64_t row = 0; row < count / length; ++row) {
    const int64_t row_channel = row * pitch / channel_stride % shape[format.axis];
    for (int64_t index = 0; index < length; ++index) {
      values[row * length + index] =
          kit::decode(tensor.format, data, row * pitch + index, channels_in_row ? index : row_channel);
    }
  }
  return values;
}

std::vector<float> StoredTensor::to_row_major(std::vector<float> in_memory_order) const {
  if (layout == LS_PLAIN) return in_memory_order;
  constexpr int64_t kBlock = 16;
  const int64_t channels = shape[1];
  const int64_t positions = std::ssize(in_memory_order) / shape[0] / channels;
  std::vector<float> values(in_memory_order.size());
  for (int64_t start = 0; start < std::ssize(values); start += channels * positions) {
    for (int64_t block = 0; block < positions; block += kBlock) {
      for (int64_t channel = 0; channel < channels; ++channel) {
        for (int64_t position = block; position < std::min(block + kBlock, positions); ++position) {
          values[start + channel * positions + position] = in_memory_order[start + position * channels + channel];
        }
      }
    }
  }
  return values;
}

bool shares_memory_when_transposed(const StoredTensor& from, const StoredTensor& to, std::span<const int32_t> source) {
  return memory_order(from.describe()) == memory_order(to.describe(), source) && same_encoding(from, to);
}

bool shares_memory_when_reshaped(const StoredTensor& from, const StoredTensor& to) {
  const bool both_row_major =
      std::ranges::is_sorted(memory_order(from.describe())) && std::ranges::is_sorted(memory_order(to.describe()));
  const bool only_positions_change = from.layout == LS_CHANNELS_LAST && to.layout == LS_CHANNELS_LAST &&
                                     from.shape[0] == to.shape[0] && from.shape[1] == to.shape[1];
  return (both_row_major || only_positions_change) && same_encoding(from, to);
}

}  // namespace layerscope
