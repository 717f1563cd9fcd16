#include "engine/onnx/file/read_tensor.h"

#include <layerscope/tensor_layout.h>
#include <onnx/onnx_pb.h>

#include <charconv>
#include <cstring>

#include "engine/onnx/file/damaged_file.h"
#include "engine/onnx/file/external_data.h"

namespace layerscope::onnx_import {
namespace {

static_assert(std::endian::native == std::endian::little, "ONNX stores numbers with the low byte first");

[[noreturn]] void refuse_size(const onnx::TensorProto& tensor, uint64_t found, uint64_t needed) {
  throw DamagedFile("the tensor \"", tensor.name(), "\" holds ", found, " bytes, but its shape needs ", needed);
}

uint64_t byte_count(const std::string& text) {
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size())
    throw DamagedFile("\"", text, "\" is no count of bytes");
  return count;
}

std::string external_bytes(const onnx::TensorProto& tensor, const std::filesystem::path& model, uint64_t needed) {
  std::string location;
  uint64_t offset = 0;
  for (const auto& entry : tensor.external_data()) {
    if (entry.key() == "location") location = entry.value();
    if (entry.key() == "offset") offset = byte_count(entry.value());
    if (entry.key() == "length" && byte_count(entry.value()) < needed) {
      refuse_size(tensor, byte_count(entry.value()), needed);
    }
  }
  return read_external_data(model, location, offset, needed);
}

/// The low `width` bytes of each entry.
template <typename List>
std::string low_bytes(const List& list, size_t width) {
  std::string bytes(list.size() * width, '\0');
  for (int index = 0; index < list.size(); ++index) std::memcpy(&bytes[index * width], &list[index], width);
  return bytes;
}

/// What raw_data would hold, for a tensor that lists its numbers.
std::string listed_bytes(const onnx::TensorProto& tensor, const TypeTraits& traits) {
  const size_t width = (traits.bits + 7) / 8;
  switch (traits.type) {
    case ElementType::Float32:
      return low_bytes(tensor.float_data(), width);
    case ElementType::Float64:
      return low_bytes(tensor.double_data(), width);
    case ElementType::Int64:
      return low_bytes(tensor.int64_data(), width);
    case ElementType::UInt32:
    case ElementType::UInt64:
      return low_bytes(tensor.uint64_data(), width);
    default:
      return low_bytes(tensor.int32_data(), width);
  }
}

template <typename Stored, typename Result, typename Decode = std::identity>
std::vector<Result> decode_each(std::string_view bytes, Decode decode = {}) {
  std::vector<Result> values(bytes.size() / sizeof(Stored));
  for (size_t index = 0; index < values.size(); ++index) {
    Stored stored{};
    std::memcpy(&stored, bytes.data() + index * sizeof stored, sizeof stored);
    values[index] = static_cast<Result>(decode(stored));
  }
  return values;
}

Reals decode_reals(std::string_view bytes, ElementType type) {
  if (type == ElementType::Float16) return decode_each<uint16_t, float>(bytes, kit::f16_to_float);
  if (type == ElementType::BFloat16) return decode_each<uint16_t, float>(bytes, kit::bf16_to_float);
  return type == ElementType::Float64 ? decode_each<double, float>(bytes) : decode_each<float, float>(bytes);
}

/// Only the low `bits` of each result count; integer_constant extends their sign.
Integers decode_integers(std::string_view bytes, int bits, int64_t count) {
  if (bits == 64) return decode_each<int64_t, int64_t>(bytes);
  if (bits == 32) return decode_each<uint32_t, int64_t>(bytes);
  if (bits == 16) return decode_each<uint16_t, int64_t>(bytes);
  Integers values(count);
  for (int64_t index = 0; index < count; ++index) {
    values[index] = static_cast<uint8_t>(bytes[index * bits / 8]) >> index * bits % 8;
  }
  return values;
}

}  // namespace

Operand read_tensor(const onnx::TensorProto& tensor, const std::filesystem::path& model) {
  const TypeTraits& traits = traits_of(element_type(tensor.data_type()));
  const Shape shape(tensor.dims().begin(), tensor.dims().end());
  const int64_t count = checked_constant_size(shape);
  const uint64_t needed = (count * traits.bits + 7) / 8;

  std::string gathered;
  if (tensor.data_location() == onnx::TensorProto::EXTERNAL) {
    gathered = external_bytes(tensor, model, needed);
  } else if (tensor.raw_data().empty()) {
    gathered = listed_bytes(tensor, traits);
  }
  const std::string_view bytes = gathered.empty() ? tensor.raw_data() : gathered;
  if (bytes.size() != needed) refuse_size(tensor, bytes.size(), needed);

  if (is_integer(traits.type)) {
    Integers values = decode_integers(bytes, traits.bits, count);
    if (traits.type == ElementType::UInt64 && std::ranges::any_of(values, [](int64_t value) { return value < 0; })) {
      refuse("uint64 numbers past the range of int64 are not supported");
    }
    return integer_constant(shape, std::move(values), traits.type);
  }
  Operand constant = real_constant(shape, decode_reals(bytes, traits.type));
  constant.type = traits.type;
  constant.given_format = format_of_type(traits.type);
  return constant;
}

}  // namespace layerscope::onnx_import
