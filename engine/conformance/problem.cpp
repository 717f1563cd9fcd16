#include "engine/conformance/problem.h"

#include <layerscope/tensor_layout.h>

#include <algorithm>
#include <bit>

namespace layerscope::conformance {
namespace {

uint32_t stored_weight(ls_weight_encoding encoding, float value) {
  if (encoding == LS_WEIGHTS_F32) return std::bit_cast<uint32_t>(value);
  if (encoding == LS_WEIGHTS_BF16) return kit::float_to_bf16(value);
  if (encoding == LS_WEIGHTS_F16) return kit::float_to_f16(value);
  if (encoding == LS_WEIGHTS_SIGN) return value > 0 ? 1 : 0;
  return static_cast<uint32_t>(static_cast<int32_t>(value));
}

}  // namespace

int Problem::add_tensor(const Sizes& shape, const ls_format& format, Elements given) {
  ls_tensor tensor{.rank = static_cast<int32_t>(shape.size()), .layout = LS_PLAIN, .format = format};
  std::ranges::copy(shape, tensor.shape);
  tensors.push_back(tensor);
  elements.push_back(std::move(given));
  tolerances.push_back(0);
  return static_cast<int>(tensors.size()) - 1;
}

void Problem::add_layer(ls_layer layer, const std::vector<int32_t>& inputs, const std::vector<int32_t>& outputs) {
  layer.input_count = static_cast<int32_t>(inputs.size());
  layer.output_count = static_cast<int32_t>(outputs.size());
  layer.inputs = keep(inputs);
  layer.outputs = keep(outputs);
  layers.push_back(layer);
}

ls_format Problem::codes(ls_element element, int32_t lowest, int32_t highest, const std::vector<float>& scales,
                         const std::vector<int32_t>& zeros, int axis) {
  return {element, lowest, highest, axis, static_cast<int32_t>(scales.size()), keep(scales), keep(zeros)};
}

ls_weights Problem::weights(ls_weight_encoding encoding, int bits, int64_t rows, const Elements& values) {
  constexpr int kReadableBytes = 4;
  const size_t size = (values.size() * bits + 7) / 8;
  std::vector<uint8_t> bytes(size);
  bytes.resize(size + kReadableBytes, 0xFF);
  size_t position = 0;
  for (const float value : values) {
    const uint32_t stored = stored_weight(encoding, value);
    for (int bit = 0; bit < bits; ++bit, ++position) bytes[position / 8] |= (stored >> bit & 1) << position % 8;
  }
  return {encoding, bits, rows, std::ssize(values) / rows, keep(bytes), nullptr};
}

Sizes Problem::shape(int tensor) const { return {tensors[tensor].shape, tensors[tensor].shape + tensors[tensor].rank}; }

Elements Problem::values(int tensor) const {
  const ls_tensor& described = tensors[tensor];
  Elements decoded = elements[tensor];
  if (!kit::has_codes(described.format)) return decoded;
  for (int64_t position = 0; position < std::ssize(decoded); ++position) {
    decoded[position] =
        kit::value_of(described.format, channel_at(described, position), static_cast<int32_t>(decoded[position]));
  }
  return decoded;
}

void Problem::invert_arrays() {
  for (std::vector<std::byte>& array : arrays_) {
    for (std::byte& byte : array) byte = ~byte;
  }
}

int64_t channel_at(const ls_tensor& tensor, int64_t position) {
  if (!kit::is_per_channel(tensor.format)) return 0;
  return position / kit::size_of_axes(tensor, tensor.format.axis + 1, tensor.rank) % tensor.format.count;
}

}  // namespace layerscope::conformance
