#include "engine/describe/layers/formats.h"

#include <algorithm>
#include <cmath>

#include "engine/arrays/elements.h"

namespace layerscope::describe {
namespace {

enum class Storage { Real, Codes, Bits };

Storage storage_of(const LayerBuilder& layer) {
  if (!layer.has("weight_format") || !layer.at("weight_format").is_object()) return Storage::Real;
  const auto stored =
      Fields(layer.at("weight_format"))
          .choice<Storage>("stored", {{"real", Storage::Real}, {"codes", Storage::Codes}, {"bits", Storage::Bits}});
  return layer.has_weights() ? stored : Storage::Real;
}

/// Its scales and zero points are still empty.
Format format_named(const std::string& type) {
  constexpr int kWidest = 16;
  if (type == "fp32") return {};
  if (type == "fp16") return Format::float16();
  if (type == "bf16") return Format::bfloat16();
  if (type == "binary" || type == "int1") return Format::sign({});
  for (int bits = 1; bits <= kWidest; ++bits) {
    const int32_t half = 1 << (bits - 1);
    if (type == concatenate("uint", bits)) return Format::integer(0, 2 * half - 1, {}, {});
    if (type == concatenate("int", bits) || (type == "fx16" && bits == kWidest))
      return Format::integer(-half, half - 1, {}, {});
  }
  refuse("unknown format \"", type, "\"; there are fp32, fp16, bf16, fx16, int2 to int16, uint1 to uint16 and binary");
}

/// A format as the layer's key writes it, for a tensor with `channels` channels. It may have no scales yet.
Format read_format(const LayerBuilder& layer, const std::string& key, const std::string& more_keys, int64_t channels) {
  const Json& given = layer.at(key);
  const Json object = given.is_string() ? Json{{"type", given}} : given;
  const Fields fields(object, '"' + key + '"');
  Format format = format_named(lower_case(fields.text("type")));
  const std::string integer_keys = format.encoding == Encoding::Integer ? " zero fraction_bits " : " ";
  fields.allow_only(format.has_codes() ? "type scale" + integer_keys + more_keys : "type");

  const LayerBuilder options(layer.workshop(), object, layer.prefix(), layer.operands());
  if (options.has("scale")) format.scales = options.optional_values("scale", "");
  if (options.has("fraction_bits")) {
    if (options.has("scale")) refuse("give \"scale\" or \"fraction_bits\", not both");
    format.scales = {std::ldexp(1.0F, -static_cast<int>(options.integer("fraction_bits")))};
  }
  if (!std::ranges::all_of(format.scales, [](float scale) { return std::isnormal(scale) && scale > 0; })) {
    refuse("every scale of \"", key, "\" must be above zero");
  }
  for (const float zero : options.has("zero") ? options.optional_values("zero", "") : std::vector<float>()) {
    if (zero != std::floor(zero) || zero < format.lowest || zero > format.highest)
      refuse("the zero point ", zero, " is not a code of \"", key, '"');
    format.zeros.push_back(static_cast<int32_t>(zero));
  }
  for (const int64_t count : {std::ssize(format.scales), std::ssize(format.zeros)}) {
    if (count > 1 && count != channels)
      refuse('"', key, "\" has ", count, " scales or zero points for ", channels, " channels");
  }
  return format;
}

/// Makes scales and zero points equally long. They default to 1 and 0.
void complete(Format& format) {
  const size_t count = std::max({format.scales.size(), format.zeros.size(), size_t{1}});
  format.scales.resize(count, format.scales.empty() ? 1 : float{format.scales.front()});
  format.zeros.resize(count, format.zeros.empty() ? 0 : int32_t{format.zeros.front()});
}

/// The mean size of a channel's weights for signs, and for integers the step at which the largest just fits.
std::vector<float> fitted_scales(const Tensor& weights, const Format& format) {
  if (format.lowest == 0) refuse("unsigned weights need a \"scale\"");
  const size_t row = weights.values.size() / weights.shape[0];
  std::vector<float> scales;
  for (size_t start = 0; start < weights.values.size(); start += row) {
    double sum = 0;
    double largest = 0;
    for (const float weight : std::span(weights.values).subspan(start, row)) {
      sum += std::abs(weight);
      largest = std::max<double>(largest, std::abs(weight));
    }
    const double scale = format.encoding == Encoding::Sign ? sum / static_cast<double>(row) : largest / format.highest;
    scales.push_back(std::max(static_cast<float>(scale), 1e-20F));
  }
  return scales;
}

int32_t checked_code(float stored, const Format& format) {
  const bool possible = stored == std::floor(stored) && stored >= format.lowest && stored <= format.highest;
  if (!possible || (format.encoding == Encoding::Sign && stored == 0)) {
    refuse("the stored weight ", stored, " is not a code of ", to_string(format));
  }
  return static_cast<int32_t>(stored);
}

bool gives_truth_values(const Operation& operation) {
  using enum op::Elementwise::Kind;
  if (const auto* activate = std::get_if<op::Activate>(&operation))
    return activate->activation.kind == Activation::Kind::Not;
  const auto* pair = std::get_if<op::Elementwise>(&operation);
  return pair != nullptr && std::ranges::count(std::array{And, Or, Xor, Equal, Less, LessOrEqual}, pair->kind) > 0;
}

}  // namespace

ValueId add_conversion(const LayerBuilder& layer, ValueId value) {
  const Shape shape = layer.shape(value);
  Format format = read_format(layer, "format", "", shape.size() > 1 ? shape[1] : 1);
  if (format.encoding == Encoding::Float32) return value;
  if (format.scales.empty() && format.bits > 1 && format.has_codes()) {
    refuse("an integer \"format\" needs a \"scale\" or \"fraction_bits\"");
  }
  if (format.has_codes()) complete(format);
  format.axis = format.per_channel() ? 1 : 0;

  // False is 0, which would round to +1. Holding truth as one bit keeps every step on packed words.
  const auto writes_truth = [&](const Layer& writer) {
    return writer.outputs[0] == value && gives_truth_values(writer.operation);
  };
  if (format.encoding == Encoding::Sign && std::ranges::any_of(layer.graph().layers, writes_truth)) {
    value = layer.add_step("bits", op::Convert{}, {value});
    layer.graph().values[value].given_format = Format::integer(0, 1, {1}, {0});
    value = layer.add_step("signs", op::ScaleShift{0, {2}, {-1}}, {value});
  }
  value = layer.add_step("convert", op::Convert{}, {value});
  layer.graph().values[value].given_format = std::move(format);
  return value;
}

op::Weights formatted_weights(const LayerBuilder& layer, Tensor weights) {
  Format format =
      layer.has("weight_format") ? read_format(layer, "weight_format", "stored", weights.shape[0]) : Format();
  if (format.has_codes()) {
    const Storage storage = storage_of(layer);
    if (storage == Storage::Bits && format.encoding != Encoding::Sign) refuse("only binary weights are stored as bits");
    if (format.scales.empty() && storage == Storage::Real) format.scales = fitted_scales(weights, format);
    complete(format);
    const int64_t row = std::ssize(weights.values) / weights.shape[0];
    for (int64_t channel = 0; channel < weights.shape[0]; ++channel) {
      for (float& weight : std::span(weights.values).subspan(channel * row, row)) {
        weight = format.real_of(
            storage == Storage::Real ? format.code_of(weight, channel) : checked_code(weight, format), channel);
      }
    }
  } else if (format.encoding != Encoding::Float32) {
    const DataType type = format.encoding == Encoding::Float16 ? DataType::Float16 : DataType::BFloat16;
    weights.values = decode_elements(encode_elements(weights.values, type), type);
  }
  return {std::make_shared<const Tensor>(std::move(weights)), std::move(format)};
}

bool stores_bits(const LayerBuilder& layer) { return storage_of(layer) == Storage::Bits; }

}  // namespace layerscope::describe
