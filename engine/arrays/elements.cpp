#include "engine/arrays/elements.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace layerscope {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::array<ElementType, 13> kElementTypes{{
    {DataType::Float32, 4, "f4", "F32"},
    {DataType::Float64, 8, "f8", "F64"},
    {DataType::Float16, 2, "f2", "F16"},
    {DataType::BFloat16, 2, "", "BF16"},
    {DataType::Int8, 1, "i1", "I8"},
    {DataType::Int16, 2, "i2", "I16"},
    {DataType::Int32, 4, "i4", "I32"},
    {DataType::Int64, 8, "i8", "I64"},
    {DataType::UInt8, 1, "u1", "U8"},
    {DataType::UInt16, 2, "u2", "U16"},
    {DataType::UInt32, 4, "u4", "U32"},
    {DataType::UInt64, 8, "u8", "U64"},
    {DataType::Bool, 1, "b1", "BOOL"},
}};

template <typename Number>
struct PlainElement {
  Number stored;

  float real() const { return static_cast<float>(stored); }
  static PlainElement from(float real) {
    if constexpr (std::is_integral_v<Number>) {
      using Limits = std::numeric_limits<Number>;
      const double whole = std::isnan(real) ? 0 : std::nearbyint(real);
      if (whole >= static_cast<double>(Limits::max())) return {Limits::max()};
      return {static_cast<Number>(std::max(whole, static_cast<double>(Limits::min())))};
    } else {
      return {real};
    }
  }
};

struct BoolElement {
  uint8_t stored;

  float real() const { return stored != 0 ? 1 : 0; }
  static BoolElement from(float real) { return {real != 0}; }
};

struct BFloat16Element {
  uint16_t stored;

  float real() const { return std::bit_cast<float>(uint32_t{stored} << 16); }
  static BFloat16Element from(float real) {
    const auto bits = std::bit_cast<uint32_t>(real);
    return {static_cast<uint16_t>(std::isnan(real) ? 0x7FC0 : (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16)};
  }
};

struct Float16Element {
  static constexpr uint32_t kSign = 0x8000;
  static constexpr uint32_t kInfinity = 0x7C00;
  uint16_t stored;

  float real() const {
    const uint32_t magnitude = stored & (kSign - 1);
    // Shifted into a float's fields, the number is off by the difference of the two exponent biases.
    const float size = magnitude < kInfinity ? std::bit_cast<float>(magnitude << 13) * 0x1p112F
                                             : std::bit_cast<float>(0x7F800000 | (magnitude << 13));
    return (stored & kSign) != 0 ? -size : size;
  }
  static Float16Element from(float real) {
    if (std::isnan(real)) return {kInfinity | 0x200};
    const float size = std::min(std::abs(real), 65536.0F);
    const int exponent = std::ilogb(std::max(size, 0x1p-14F));
    const auto steps = static_cast<uint32_t>(std::nearbyint(std::ldexp(size, 10 - exponent)));
    return {static_cast<uint16_t>((std::signbit(real) ? kSign : 0) | (((exponent + 14) << 10) + steps))};
  }
};

template <typename Visitor>
auto visit_element(DataType type, const Visitor& visitor) {
  switch (type) {
    case DataType::Float64:
      return visitor(PlainElement<double>{});
    case DataType::Float16:
      return visitor(Float16Element{});
    case DataType::BFloat16:
      return visitor(BFloat16Element{});
    case DataType::Int8:
      return visitor(PlainElement<int8_t>{});
    case DataType::Int16:
      return visitor(PlainElement<int16_t>{});
    case DataType::Int32:
      return visitor(PlainElement<int32_t>{});
    case DataType::Int64:
      return visitor(PlainElement<int64_t>{});
    case DataType::UInt8:
      return visitor(PlainElement<uint8_t>{});
    case DataType::UInt16:
      return visitor(PlainElement<uint16_t>{});
    case DataType::UInt32:
      return visitor(PlainElement<uint32_t>{});
    case DataType::UInt64:
      return visitor(PlainElement<uint64_t>{});
    case DataType::Bool:
      return visitor(BoolElement{});
    default:
      return visitor(PlainElement<float>{});
  }
}

}  // namespace

const ElementType* find_element_type(std::string_view ElementType::*column, std::string_view name) {
  const auto* found = std::ranges::find(kElementTypes, name, column);
  return name.empty() || found == kElementTypes.end() ? nullptr : found;
}

const ElementType& element_type(DataType type) { return *std::ranges::find(kElementTypes, type, &ElementType::type); }

std::vector<float> decode_elements(std::string_view bytes, DataType type) {
  return visit_element(type, [&](auto element) {
    std::vector<float> values(bytes.size() / sizeof element);
    for (size_t index = 0; index < values.size(); ++index) {
      std::memcpy(&element, &bytes[index * sizeof element], sizeof element);
      values[index] = element.real();
    }
    return values;
  });
}

std::string encode_elements(std::span<const float> values, DataType type) {
  return visit_element(type, [&](auto element) {
    std::string bytes(values.size() * sizeof element, '\0');
    for (size_t index = 0; index < values.size(); ++index) {
      element = element.from(values[index]);
      std::memcpy(&bytes[index * sizeof element], &element, sizeof element);
    }
    return bytes;
  });
}

}  // namespace layerscope
