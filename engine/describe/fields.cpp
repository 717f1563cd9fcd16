#include "engine/describe/fields.h"

#include <algorithm>
#include <cmath>

namespace layerscope::describe {

int64_t as_integer(const Json& value, std::string_view key) {
  const double number = as_number(value, key);
  if (number != std::floor(number)) refuse('"', key, "\" must be a whole number, not ", shown(value));
  if (std::abs(number) > kMaxInteger) refuse('"', key, "\" is ", shown(value), ", past the limit of ", kMaxInteger);
  return static_cast<int64_t>(number);
}

double as_number(const Json& value, std::string_view key) {
  if (!value.is_number()) refuse('"', key, "\" must be a number, not ", shown(value));
  return value.get<double>();
}

std::string as_text(const Json& value, std::string_view key) {
  if (!value.is_string()) refuse('"', key, "\" must be text in quotes, not ", shown(value));
  return value.get<std::string>();
}

Fields::Fields(const Json& object, std::string_view what) : object_(&object) {
  if (!object.is_object()) refuse(what, " must be an object in braces, not ", shown(object));
}

void Fields::allow_only(std::string_view keys) const {
  const std::vector<std::string> allowed = split(keys, " ");
  for (const auto& [key, value] : object_->items()) {
    if (std::ranges::count(allowed, key) == 0) refuse("unknown key \"", key, "\"; the keys here are ", listed(allowed));
  }
}

bool Fields::has(const std::string& key) const { return object_->contains(key) && !object_->at(key).is_null(); }

const Json& Fields::at(const std::string& key) const {
  if (!has(key)) refuse('"', key, "\" is missing");
  return object_->at(key);
}

const Json& Fields::object(const std::string& key) const {
  static const Json empty = Json::object();
  return has(key) ? *Fields(at(key), '"' + key + '"').object_ : empty;
}

int64_t Fields::integer(const std::string& key, std::optional<int64_t> fallback) const {
  return fallback && !has(key) ? *fallback : as_integer(at(key), key);
}

int64_t Fields::positive(const std::string& key, std::optional<int64_t> fallback) const {
  const int64_t value = integer(key, fallback);
  if (value < 1) refuse('"', key, "\" must be 1 or more, not ", value);
  return value;
}

double Fields::number(const std::string& key, std::optional<double> fallback) const {
  return fallback && !has(key) ? *fallback : as_number(at(key), key);
}

bool Fields::flag(const std::string& key, bool fallback) const {
  if (!has(key)) return fallback;
  if (at(key).is_number()) return number(key) != 0;
  if (!at(key).is_boolean()) refuse('"', key, "\" must be true or false, not ", shown(at(key)));
  return at(key).get<bool>();
}

std::string Fields::text(const std::string& key, const std::optional<std::string>& fallback) const {
  return fallback && !has(key) ? *fallback : as_text(at(key), key);
}

std::vector<Json> Fields::list(const std::string& key) const {
  if (!has(key)) return {};
  return at(key).is_array() ? at(key).get<std::vector<Json>>() : std::vector<Json>(1, at(key));
}

std::vector<int64_t> Fields::integers(const std::string& key) const {
  std::vector<int64_t> values;
  for (const Json& item : list(key)) values.push_back(as_integer(item, key));
  return values;
}

std::vector<float> Fields::numbers(const std::string& key) const {
  std::vector<float> values;
  for (const Json& item : list(key)) values.push_back(static_cast<float>(as_number(item, key)));
  return values;
}

std::vector<Json> Fields::each(const std::string& key, size_t count, const Json& fallback) const {
  const Json& value = fallback.is_null() || has(key) ? at(key) : fallback;
  std::vector<Json> items = value.is_array() ? value.get<std::vector<Json>>() : std::vector<Json>(1, value);
  if (items.size() == 1) items.resize(count, Json(items.front()));
  if (items.size() != count) refuse('"', key, "\" needs one value or ", count, ", not ", shown(value));
  return items;
}

}  // namespace layerscope::describe
