#include "engine/export/rounding.h"

#include <algorithm>

#include "engine/graph/error.h"

namespace layerscope::onnx_export {
namespace {

using onnx_import::traits_of;

std::vector<float> zeros_of(const Format& format) { return {format.zeros.begin(), format.zeros.end()}; }

ElementType half_type(const Format& format) {
  return format.encoding == Encoding::Float16 ? ElementType::Float16 : ElementType::BFloat16;
}

/// The first of the types that holds every code and zero point.
ElementType container_of(const Format& format, std::initializer_list<ElementType> types) {
  const auto [least_zero, most_zero] = std::ranges::minmax(format.zeros);
  for (const ElementType type : types) {
    if (traits_of(type).lowest <= std::min(format.lowest, least_zero) &&
        traits_of(type).highest >= std::max(format.highest, most_zero)) {
      return type;
    }
  }
  refuse("ONNX has no type for codes from ", format.lowest, " to ", format.highest);
}

/// Runtimes have few operators on narrower types, and only stored tensors gain from packing.
ElementType computed_container(const Format& format) {
  return container_of(format, {ElementType::UInt8, ElementType::Int16});
}

bool fills(const Format& format, ElementType type) {
  return format.lowest == traits_of(type).lowest && format.highest == traits_of(type).highest;
}

Format with_lowest(Format format, int32_t lowest) {
  const int32_t shift = lowest - format.lowest;
  format.lowest += shift;
  format.highest += shift;
  for (int32_t& zero : format.zeros) zero += shift;
  return format;
}

/// The same grid with the codes of a Quant node: signed if that makes its zero point 0, and otherwise unsigned.
Format with_quant_codes(const Format& format) {
  const int32_t signed_highest = (1 << (format.bits - 1)) - 1;
  const Format centred = with_lowest(format, signed_highest - (format.highest - format.lowest));
  return format.bits > 1 && centred.zeros[0] == 0 ? centred : with_lowest(format, 0);
}

/// How many of the codes of its width it lacks. A Quant node may lack one.
int64_t missing_codes(const Format& format) {
  return (int64_t{1} << format.bits) - (format.highest - format.lowest + 1);
}

}  // namespace

void Rounding::require_qonnx() const {
  if (dialect_ != OnnxDialect::Qonnx) refuse("standard ONNX has no type for the codes ±1; export to QONNX");
}

Name Rounding::shielded(const Name& x) { return dequantized_.contains(x) ? graph_.node("Sum", {x}) : x; }

Name Rounding::along_channels(const std::vector<float>& values, const Format& format, size_t rank) {
  if (!format.per_channel()) return graph_.scalar(values[0]);
  Shape shape(rank, 1);
  shape[format.axis] = std::ssize(values);
  return graph_.constant(shape, values);
}

Name Rounding::quant_node(const Name& x, size_t rank, const Format& format) {
  const Name scale = along_channels(format.scales, format, rank);
  if (format.encoding == Encoding::Sign) return graph_.node("qonnx.BipolarQuant", {x, scale});
  const Name zero = along_channels(zeros_of(format), format, rank);
  return graph_.node("qonnx.Quant", {x, scale, zero, graph_.scalar(static_cast<float>(format.bits))},
                     {{"signed", int64_t{format.lowest < 0}},
                      {"narrow", int64_t{missing_codes(format) == 1}},
                      {"rounding_mode", "ROUND"}});
}

Name Rounding::quantize_and_back(const Name& x, size_t rank, const Format& format, bool separate) {
  const auto marked = [&](Name result) {
    if (separate) graph_.describe_last_node(onnx_metadata::kSeparateConversion);
    return result;
  };
  if (dialect_ == OnnxDialect::Qonnx) return marked(quant_node(x, rank, format));
  const ElementType type = computed_container(format);
  const Name scale = graph_.scalar(format.scale(0));
  const Name zero = graph_.scalar(static_cast<float>(format.zero(0)), type);
  Name codes = marked(graph_.node("QuantizeLinear", {shielded(x), scale, zero}));
  if (!fills(format, type)) {
    const Name lowest = graph_.scalar(static_cast<float>(format.lowest), type);
    codes = marked(graph_.node("Clip", {codes, lowest, graph_.scalar(static_cast<float>(format.highest), type)}));
  }
  return *dequantized_.insert(graph_.node("DequantizeLinear", {codes, scale, zero})).first;
}

/// Any format at all, by arithmetic around a quantiser that has a scale of 1.
Rounded Rounding::round_in_steps(const Name& x, size_t rank, const Format& format, bool separate) {
  const auto& container = traits_of(computed_container(format));
  const Format codes =
      Format::integer(static_cast<int32_t>(container.lowest), static_cast<int32_t>(container.highest), {1}, {0});
  const bool has_zeros = std::ranges::any_of(format.zeros, [](int32_t zero) { return zero != 0; });
  const Name scales = along_channels(format.scales, format, rank);
  const Name zeros = along_channels(zeros_of(format), format, rank);

  Name steps = graph_.node("Round", {graph_.node("Div", {x, scales})});
  if (has_zeros) steps = graph_.node("Add", {steps, zeros});
  if (!fills(format, container.type)) {
    const Name lowest = graph_.scalar(static_cast<float>(format.lowest));
    steps = graph_.node("Clip", {steps, lowest, graph_.scalar(static_cast<float>(format.highest))});
  }
  steps = quantize_and_back(steps, rank, codes, separate);
  if (has_zeros) steps = graph_.node("Sub", {steps, zeros});
  return {graph_.node("Mul", {steps, scales}), steps};
}

Rounded Rounding::round(const Name& x, size_t rank, const Format& format, bool separate) {
  if (format.encoding == Encoding::Float32) return {x};
  if (!format.has_codes()) return {graph_.cast(graph_.cast(x, half_type(format)), ElementType::Float32)};
  if (format.encoding == Encoding::Sign) {
    require_qonnx();
    const Name real = quantize_and_back(x, rank, format, separate);
    return {real, quant_node(real, rank, Format::sign({1}))};
  }
  // ONNX Runtime fuses quantisers into kernels that take one scale, so it fails on one that has an axis.
  if (format.per_channel()) return round_in_steps(x, rank, format, separate);
  if (dialect_ == OnnxDialect::Standard) {
    // It has no Clip for 16-bit integers either.
    const bool fits = computed_container(format) == ElementType::UInt8 || fills(format, ElementType::Int16);
    return fits ? Rounded{quantize_and_back(x, rank, format, separate)} : round_in_steps(x, rank, format, separate);
  }
  // Quant adds the zero point before it rounds, so an odd one would send ties the other way.
  const Format quant = with_quant_codes(format);
  const bool fits = missing_codes(quant) <= 1 && quant.zero(0) % 2 == 0;
  return fits ? Rounded{quantize_and_back(x, rank, quant, separate)} : round_in_steps(x, rank, format, separate);
}

Name Rounding::dequantized_constant(const Tensor& codes, const Format& format) {
  const ElementType type =
      format.lowest >= 0
          ? computed_container(format)
          : container_of(format, {ElementType::Int2, ElementType::Int4, ElementType::Int8, ElementType::Int16});
  Name stored = graph_.constant(codes.shape, codes.values, type);
  // The Clip changes no code. It tells readers the width.
  if (traits_of(type).bits == 8 && format.bits < 8) {
    const Name lowest = graph_.scalar(static_cast<float>(format.lowest), type);
    stored = graph_.node("Clip", {stored, lowest, graph_.scalar(static_cast<float>(format.highest), type)});
  }
  const Shape shape = format.per_channel() ? Shape{std::ssize(format.scales)} : Shape{};
  const Name scales = graph_.constant(shape, format.scales);
  return graph_.node("DequantizeLinear", {stored, scales, graph_.constant(shape, zeros_of(format), type)},
                     format.per_channel() ? Attributes{{"axis", int64_t{format.axis}}} : Attributes{});
}

Name Rounding::constant(const Tensor& stored, const Format& format) {
  if (format.encoding == Encoding::Float32) return graph_.constant(stored.shape, stored.values);
  if (!format.has_codes()) {
    return graph_.cast(graph_.constant(stored.shape, stored.values, half_type(format)), ElementType::Float32);
  }
  if (format.encoding == Encoding::Sign) {
    require_qonnx();
    return quant_node(graph_.constant(stored.shape, stored.values), stored.shape.size(), format);
  }
  if (dialect_ == OnnxDialect::Standard) return dequantized_constant(stored, format);

  std::vector<float> reals = stored.values;
  const int64_t stride = element_count(std::span(stored.shape).subspan(format.axis + 1));
  for (int64_t index = 0; index < std::ssize(reals); ++index) {
    reals[index] = format.real_of(static_cast<int32_t>(reals[index]), index / stride % stored.shape[format.axis]);
  }
  const Format quant = format.lowest == -(1 << (format.bits - 1)) ? format : with_quant_codes(format);
  return quant_node(graph_.constant(stored.shape, reals), stored.shape.size(), quant);
}

}  // namespace layerscope::onnx_export
