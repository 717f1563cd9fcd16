#include "engine/describe/expression.h"

#include <array>
#include <charconv>
#include <cmath>

#include "engine/describe/fields.h"

namespace layerscope::describe {
namespace {

constexpr size_t kMaxExpressionLength = 256;
constexpr size_t kMaxValuesInOption = 1 << 16;

struct BinaryOperator {
  std::string_view symbol;
  int precedence;
  double (*apply)(double, double);
};

// A symbol comes before those that it starts with.
constexpr std::array<BinaryOperator, 13> kOperators{{
    {"||", 1, [](double a, double b) -> double { return a != 0 || b != 0; }},
    {"&&", 2, [](double a, double b) -> double { return a != 0 && b != 0; }},
    {"==", 3, [](double a, double b) -> double { return a == b; }},
    {"!=", 3, [](double a, double b) -> double { return a != b; }},
    {"<=", 3, [](double a, double b) -> double { return a <= b; }},
    {">=", 3, [](double a, double b) -> double { return a >= b; }},
    {"<", 3, [](double a, double b) -> double { return a < b; }},
    {">", 3, [](double a, double b) -> double { return a > b; }},
    {"+", 4, [](double a, double b) { return a + b; }},
    {"-", 4, [](double a, double b) { return a - b; }},
    {"*", 5, [](double a, double b) { return a * b; }},
    {"/", 5, [](double a, double b) { return a / b; }},
    {"%", 5, [](double a, double b) { return std::fmod(a, b); }},
}};

class Expression {
 public:
  Expression(std::string_view text, const Variables& variables) : text_(text), rest_(text), variables_(variables) {}

  Json value() {
    Json result = binary(1);
    if (!trimmed(rest_).empty()) fail("\"", trimmed(rest_), "\" is not understood");
    return result;
  }

 private:
  template <typename... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    refuse("in \"", text_, "\", ", parts...);
  }

  bool take(std::string_view symbol) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  double number(const Json& operand) const {
    if (operand.is_boolean()) return operand.get<bool>() ? 1 : 0;
    if (operand.is_null()) fail("a parameter has been given no value");
    if (!operand.is_number()) fail(shown(operand), " is not a number");
    return operand.get<double>();
  }

  Json result(double real) const {
    if (!std::isfinite(real)) fail("the result is not a finite number");
    const bool whole = real == std::floor(real) && std::abs(real) <= kMaxInteger;
    return whole ? Json(static_cast<int64_t>(real)) : Json(real);
  }

  Json binary(int lowest_precedence) {
    Json left = operand();
    for (size_t index = 0; index < kOperators.size();) {
      const BinaryOperator& candidate = kOperators[index++];
      if (candidate.precedence < lowest_precedence || !take(candidate.symbol)) continue;
      const Json right = binary(candidate.precedence + 1);
      left = result(candidate.apply(number(left), number(right)));
      index = 0;
    }
    return left;
  }

  double enclosed(std::string_view closer) {
    const double inside = number(binary(1));
    if (!take(closer)) fail("a \"", closer, "\" is missing");
    return inside;
  }

  Json operand() {
    if (take("(")) return result(enclosed(")"));
    if (take("floor(")) return result(std::floor(enclosed(")")));
    if (take("ceil(")) return result(std::ceil(enclosed(")")));
    if (take("round(")) return result(std::round(enclosed(")")));
    if (take("-")) return result(-number(operand()));
    if (take("!")) return result(number(operand()) == 0 ? 1 : 0);
    double literal = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), literal);
    if (error != std::errc()) return variable();
    rest_.remove_prefix(end - rest_.data());
    return result(literal);
  }

  Json variable() {
    take("$");
    const auto in_name = [](char letter) { return std::isalnum(static_cast<unsigned char>(letter)) || letter == '_'; };
    const std::string name(rest_.begin(), std::ranges::find_if_not(rest_, in_name));
    rest_.remove_prefix(name.size());
    if (name.empty()) fail("a number or a parameter is missing");
    const auto found = variables_.find(name);
    if (found == variables_.end()) fail("there is no parameter \"", name, '"');
    const Json& value = found->second;
    if (!take("[")) return value;
    const double position = enclosed("]");
    if (!value.is_array() || position < 0 || position >= static_cast<double>(value.size()) ||
        position != std::floor(position)) {
      fail(shown(value), " has no entry ", position);
    }
    return value[static_cast<size_t>(position)];
  }

  std::string_view text_;
  std::string_view rest_;
  const Variables& variables_;
};

std::string interpolated(std::string_view text, const Variables& variables) {
  std::string whole;
  for (size_t start = text.find("${"); start != std::string_view::npos; start = text.find("${")) {
    const size_t end = text.find('}', start);
    if (end == std::string_view::npos) refuse("in \"", text, "\", a \"}\" is missing");
    const Json part = Expression(text.substr(start + 2, end - start - 2), variables).value();
    whole.append(text.substr(0, start)).append(part.is_string() ? part.get<std::string>() : shown(part));
    text.remove_prefix(end + 1);
  }
  whole.append(text);
  if (whole.size() > kMaxExpressionLength) refuse("a name is longer than ", kMaxExpressionLength, " characters");
  return whole;
}

size_t value_count(const Json& value) {
  size_t count = 1;
  if (!value.is_structured()) return count;
  for (const Json& item : value) count += value_count(item);
  return count;
}

}  // namespace

Json evaluated(const Json& value, const Variables& variables) {
  if (value.is_structured()) {
    Json copy = value;
    size_t count = 0;
    for (Json& item : copy) {
      item = evaluated(item, variables);
      count += value_count(item);
      if (count > kMaxValuesInOption)
        refuse("it holds more than ", kMaxValuesInOption, " values; keep them in an array file");
    }
    return copy;
  }
  if (!value.is_string()) return value;
  const auto& text = value.get_ref<const std::string&>();
  if (text.find('$') == std::string::npos) return value;
  if (text.size() > kMaxExpressionLength) refuse(shown(value), " is longer than ", kMaxExpressionLength, " characters");
  return text.find("${") == std::string::npos ? Expression(text, variables).value()
                                              : Json(interpolated(text, variables));
}

}  // namespace layerscope::describe
