#include "engine/describe/layer_builder.h"

#include <algorithm>

namespace layerscope::describe {

void Workshop::count_tables(const Shape& sizes) {
  constexpr int64_t kMaxTableEntries = int64_t{1} << 26;
  for (const int64_t size : sizes) table_entries += std::max<int64_t>(size, 0);
  if (table_entries > kMaxTableEntries)
    refuse("the network's index tables and constants are past the limit of ", kMaxTableEntries, " numbers");
}

void Workshop::name_value(const std::string& name, ValueId value) {
  if (!named_values.try_emplace(name, value).second) refuse("the name \"", name, "\" is given twice");
}

ValueId Workshop::find_value(std::string prefix, const std::string& name) const {
  while (!named_values.contains(prefix + name)) {
    if (prefix.empty()) refuse("no input or earlier layer is named \"", name, '"');
    prefix.pop_back();
    prefix.erase(prefix.rfind('.') + 1);
  }
  return named_values.at(prefix + name);
}

LayerBuilder::LayerBuilder(Workshop& workshop, const Json& options, std::string prefix, std::vector<ValueId> operands)
    : Fields(options),
      workshop_(&workshop),
      prefix_(std::move(prefix)),
      name_(prefix_ + text("name", text("type"))),
      operands_(std::move(operands)) {}

int LayerBuilder::axis(const std::string& key, std::optional<int64_t> fallback) const {
  return checked_axis(integer(key, fallback));
}

int LayerBuilder::checked_axis(int64_t axis) const {
  const int64_t rank = std::ssize(shape());
  if (axis < -rank || axis >= rank) refuse("an input of shape ", to_string(shape()), " has no axis ", axis);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

ValueId LayerBuilder::add(std::string kind, Operation operation, std::vector<ValueId> inputs) const {
  if (inputs.empty()) inputs = operands_;
  return graph().add_layer(name_, std::move(kind), std::move(operation), std::move(inputs));
}

ValueId LayerBuilder::add_step(const std::string& kind, Operation operation, std::vector<ValueId> inputs) const {
  std::string suffix = kind;
  std::ranges::replace(suffix, ' ', '_');
  return graph().add_layer(name_ + '.' + suffix, kind, std::move(operation), std::move(inputs));
}

void LayerBuilder::publish(const std::string& suffix, ValueId value) const {
  if (has("name")) workshop_->name_value(name_ + '.' + suffix, value);
}

std::string LayerBuilder::array_name(const std::string& key, const std::string& suffix) const {
  return has(key) && !at(key).is_boolean() ? resolve_array(at(key), key) : name_ + '.' + suffix;
}

std::string LayerBuilder::resolve_array(const Json& given, const std::string& key) const {
  std::string array = as_text(given, key);
  if (lower_case(array).ends_with(".npy")) {
    if (!has_weights()) refuse("it names the file ", array, ", but no \"weights\" says in which folder that is");
    array.resize(array.rfind('.'));
  }
  return workshop_->files.contains(prefix_ + array) ? prefix_ + array : array;
}

std::vector<float> LayerBuilder::optional_values(const std::string& key, const std::string& suffix) const {
  if (has(key) && (at(key).is_number() || at(key).is_array())) return numbers(key);
  const std::string array = array_name(key, suffix);
  const bool wanted = has(key) ? at(key) != false : workshop_->files.contains(array);
  return wanted && has_weights() ? workshop_->files.read(array).values : std::vector<float>();
}

std::vector<float> LayerBuilder::optional_vector(const std::string& key, const std::string& suffix, int64_t count,
                                                 float mean) const {
  constexpr float kRandomSpread = 0.1F;
  if (has(key) && at(key) == false) return {};
  std::vector<float> values = optional_values(key, suffix);
  if (values.empty()) return has_weights() ? values : workshop_->random.draw({count}, mean, kRandomSpread).values;
  if (values.size() == 1) values.resize(count, float{values.front()});
  if (std::ssize(values) != count) refuse('"', key, "\" has ", values.size(), " numbers, and ", count, " are needed");
  return values;
}

std::vector<float> LayerBuilder::vector(const std::string& key, const std::string& suffix, int64_t count,
                                        float mean) const {
  std::vector<float> values = optional_vector(key, suffix, count, mean);
  if (values.empty()) refuse("the weights have no array \"", name_, '.', suffix, "\"; name its array in \"", key, '"');
  return values;
}

}  // namespace layerscope::describe
