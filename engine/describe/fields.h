#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/describe/json.h"
#include "engine/describe/text.h"
#include "engine/graph/error.h"

namespace layerscope::describe {

/// No size, count or position in a description is larger.
inline constexpr int64_t kMaxInteger = int64_t{1} << 24;

/// Each refuses, naming `key`, a value of another kind.
int64_t as_integer(const Json& value, std::string_view key);
double as_number(const Json& value, std::string_view key);
std::string as_text(const Json& value, std::string_view key);

/// Typed access to a JSON object, which must outlive it. A null counts as left out; a key that is left out and has no
/// fallback is refused.
class Fields {
 public:
  explicit Fields(const Json& object, std::string_view what = "it");

  /// Refuses any other key by name. `keys` is separated by spaces.
  void allow_only(std::string_view keys) const;

  bool has(const std::string& key) const;
  const Json& at(const std::string& key) const;
  /// Empty if it is left out.
  const Json& object(const std::string& key) const;

  int64_t integer(const std::string& key, std::optional<int64_t> fallback = std::nullopt) const;
  int64_t positive(const std::string& key, std::optional<int64_t> fallback = std::nullopt) const;
  double number(const std::string& key, std::optional<double> fallback = std::nullopt) const;
  bool flag(const std::string& key, bool fallback = false) const;
  std::string text(const std::string& key, const std::optional<std::string>& fallback = std::nullopt) const;

  /// A single value counts as a list of one, and a key that is left out as an empty one.
  std::vector<Json> list(const std::string& key) const;
  std::vector<int64_t> integers(const std::string& key) const;
  std::vector<float> numbers(const std::string& key) const;
  /// `count` entries: a list of that many, or one value for all.
  std::vector<Json> each(const std::string& key, size_t count, const Json& fallback = nullptr) const;

  /// The value whose name the key gives, in any letter case. The first is the default.
  template <typename Value>
  Value choice(const std::string& key, std::initializer_list<std::pair<std::string_view, Value>> choices) const {
    if (!has(key)) return choices.begin()->second;
    std::vector<std::string> names;
    for (const auto& [name, value] : choices) {
      if (name == lower_case(text(key))) return value;
      names.emplace_back(name);
    }
    refuse('"', key, "\" cannot be ", shown(at(key)), "; it is one of ", listed(names));
  }

 private:
  const Json* object_;
};

}  // namespace layerscope::describe
