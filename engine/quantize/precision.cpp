#include "engine/quantize/precision.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "engine/graph/error.h"

namespace layerscope {
namespace {

using Kind = NumberType::Kind;

constexpr int kLargestOption = 64;
constexpr int kMostHeadroom = 14;
constexpr size_t kLongestPrecisionText = 100;

constexpr std::array<std::pair<std::string_view, NumberType>, 5> kNamedTypes{{{"fp32", {Kind::Float32, 32}},
                                                                              {"bf16", {Kind::BFloat16, 16}},
                                                                              {"fp16", {Kind::Float16, 16}},
                                                                              {"fx16", {Kind::Fixed16, 16}},
                                                                              {"binary", {Kind::Integer, 1}}}};

constexpr std::array<std::pair<std::string_view, std::optional<int> Precision::*>, 4> kNumberOptions{
    {{":wfrac=", &Precision::weight_fraction_bits},
     {":afrac=", &Precision::activation_fraction_bits},
     {":shift=", &Precision::output_shift},
     {":headroom=", &Precision::headroom}}};

std::optional<int> number_within(std::string_view text, int least, int most) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < least || number > most) return std::nullopt;
  return number;
}

std::optional<NumberType> parse_type(std::string_view text) {
  for (const auto& [name, type] : kNamedTypes) {
    if (text == name) return type;
  }
  const std::optional<int> bits = text.starts_with("int") ? number_within(text.substr(3), 1, 32) : std::nullopt;
  return bits ? std::optional(NumberType::integer(*bits)) : std::nullopt;
}

std::optional<Precision> parse_types(std::string_view text) {
  std::optional<NumberType> weights = parse_type(text);
  std::optional<NumberType> activations = weights;
  if (const size_t slash = text.find('/'); slash != std::string_view::npos) {
    weights = parse_type(text.substr(0, slash));
    activations = parse_type(text.substr(slash + 1));
  } else if (const size_t a = text.find('a'); text.starts_with('w') && a != std::string_view::npos) {
    weights = parse_type(concatenate("int", text.substr(1, a - 1)));
    activations = parse_type(concatenate("int", text.substr(a + 1)));
  }
  return weights && activations ? std::optional(Precision{*weights, *activations}) : std::nullopt;
}

bool is_fixed_point(const Precision& precision) {
  return precision.weights.kind == Kind::Fixed16 || precision.activations.kind == Kind::Fixed16;
}

bool parse_option(std::string_view text, Precision& precision) {
  if (text == ":winograd") return precision.winograd = true;
  precision.power_of_two = true;
  for (const auto& [prefix, field] : kNumberOptions) {
    if (!text.starts_with(prefix)) continue;
    precision.*field = number_within(text.substr(prefix.size()), -kLargestOption, kLargestOption);
    return (precision.*field).has_value();
  }
  return text == ":pow2";
}

void check_options(std::string_view text, const Precision& precision) {
  if (precision.power_of_two && !precision.weights.is_integer() && !precision.activations.is_integer()) {
    refuse('"', text, "\" gives fraction bits or power-of-two scales to floating-point numbers, which have none");
  }
  if (precision.headroom &&
      (precision.activations.kind != Kind::Fixed16 || *precision.headroom < 0 || *precision.headroom > kMostHeadroom)) {
    refuse('"', text, "\": headroom is for fx16, and from 0 to ", kMostHeadroom, " bits");
  }
  if (precision.winograd && (precision.weights.kind != Kind::Integer || precision.weights.bits > 8)) {
    refuse('"', text, "\": :winograd is for integer weights of up to 8 bits");
  }
}

}  // namespace

Precision parse_precision(std::string_view text) {
  std::string plain;
  for (const unsigned char letter : text) {
    if (std::isspace(letter) == 0) plain += static_cast<char>(std::tolower(letter));
  }
  size_t option = plain.find(':');
  std::optional<Precision> precision = parse_types(plain.substr(0, option));
  while (precision && option != std::string::npos) {
    const size_t next = plain.find(':', option + 1);
    if (!parse_option(plain.substr(option, next - option), *precision)) precision.reset();
    option = next;
  }
  if (!precision) {
    refuse('"', text.substr(0, kLongestPrecisionText),
           "\" is not a precision. Write fp32, bf16, fp16, fx16, binary, intN or wXaY (1 to 32 bits), or "
           "WEIGHTS/ACTIVATIONS as in int4/fp16; integers may add :pow2, :wfrac=N, :afrac=N, :shift=N, :headroom=N or "
           ":winograd");
  }
  check_options(text, *precision);
  precision->power_of_two |= is_fixed_point(*precision);
  return *precision;
}

std::string to_string(const NumberType& type) {
  for (const auto& [name, named] : kNamedTypes) {
    if (type == named) return std::string(name);
  }
  return concatenate("int", type.bits);
}

std::string to_string(const Precision& precision) {
  std::string types = to_string(precision.weights);
  if (precision.weights != precision.activations) {
    const bool integers = precision.weights.kind == Kind::Integer && precision.activations.kind == Kind::Integer;
    types = integers ? concatenate('w', precision.weights.bits, 'a', precision.activations.bits)
                     : concatenate(types, '/', to_string(precision.activations));
  }
  std::string options;
  for (const auto& [prefix, field] : kNumberOptions) {
    if (precision.*field) options += concatenate(prefix, *(precision.*field));
  }
  if (options.empty() && precision.power_of_two && !is_fixed_point(precision)) options = ":pow2";
  return types + options + (precision.winograd ? ":winograd" : "");
}

bool already_within(const Format& given, const NumberType& type) {
  return given.has_codes() && type.kind == Kind::Integer && given.bits <= type.bits;
}

NumberType type_of(const Format& format) {
  switch (format.encoding) {
    case Encoding::Float32:
      return {};
    case Encoding::BFloat16:
      return {Kind::BFloat16, 16};
    case Encoding::Float16:
      return {Kind::Float16, 16};
    default:
      return NumberType::integer(format.bits);
  }
}

Format float_format(const NumberType& type) {
  if (type.kind == Kind::BFloat16) return Format::bfloat16();
  return type.kind == Kind::Float16 ? Format::float16() : Format();
}

}  // namespace layerscope
