#include "engine/describe/expander.h"

#include "engine/describe/layers/catalog.h"

namespace layerscope::describe {
namespace {

constexpr int kMaxExpandedLayers = 20'000;
constexpr int kMaxBlockDepth = 16;
constexpr const char* kEntryKeys = "type name from if repeat first ";
constexpr const char* kLayerKeys = "with batch_norm activation format ";

/// Names the layer in any refusal of `action` that does not name one yet.
template <typename Action>
auto blaming(const std::string& name, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with("Layer \"")) throw;
    refuse("Layer \"", name, "\": ", error.what());
  }
}

std::string name_for_messages(const Json& entry, const std::string& prefix, size_t number) {
  if (entry.contains("name") && entry["name"].is_string()) return prefix + entry["name"].get<std::string>();
  const bool typed = entry.contains("type") && entry["type"].is_string();
  return concatenate(prefix, '#', number, typed ? ' ' + entry["type"].get<std::string>() : "");
}

bool holds_index(const std::string& name) { return name.find("index", name.find("${")) != std::string::npos; }

}  // namespace

Expander::Expander(Workshop& workshop, const Json& blocks, Variables parameters)
    : workshop_(workshop), parameters_(std::move(parameters)) {
  for (const auto& [name, block] : blocks.items()) {
    try {
      if (layer_kinds().contains(lower_case(name))) refuse("a layer type has that name");
      const Fields fields(block);
      fields.allow_only("parameters layers summary");
      fields.object("parameters");
      fields.at("layers");
    } catch (const Error& error) {
      refuse("Block \"", name, "\": ", error.what());
    }
    blocks_[lower_case(name)] = block;
  }
}

ValueId Expander::expand(const Json& layers, ValueId input) { return expand_list(layers, new_scope("", input, 0)); }

Expander::Scope Expander::new_scope(std::string prefix, ValueId input, int depth) const {
  Scope scope{std::move(prefix), parameters_, input, depth};
  const Shape& shape = workshop_.graph.shape(input);
  scope.variables["input_channels"] = shape.size() > 1 ? shape[1] : 1;
  return scope;
}

ValueId Expander::expand_list(const Json& layers, const Scope& scope) {
  if (!layers.is_array() || layers.empty()) refuse("\"layers\" must be a list of one layer or more");
  ValueId value = scope.input;
  for (size_t index = 0; index < layers.size(); ++index) {
    const Json& entry = layers[index];
    value =
        blaming(name_for_messages(entry, scope.prefix, index + 1), [&] { return expand_entry(entry, scope, value); });
  }
  return value;
}

ValueId Expander::expand_entry(const Json& entry, Scope scope, ValueId previous) {
  const Fields written(entry);
  if (!written.has("repeat")) {
    if (written.has("first")) refuse("\"first\" needs \"repeat\"");
    return expand_once(evaluated(entry, scope.variables), scope, previous);
  }
  const int64_t count = as_integer(evaluated(written.at("repeat"), scope.variables), "repeat");
  if (count < 1) refuse("\"repeat\" must be 1 or more, not ", count);
  // Repeats are numbered, unless the name has the index in it already.
  const bool numbered = written.has("name") && !holds_index(written.text("name"));
  for (int64_t index = 0; index < count; ++index) {
    scope.variables["index"] = index;
    Json options = entry;
    if (index == 0) options.update(written.object("first"));
    if (index > 0) options.erase("from");
    options = evaluated(options, scope.variables);
    const std::string name = Fields(options).text("name", "");
    if (numbered) options["name"] = concatenate(name, '.', index);
    previous = blaming(name_for_messages(options, scope.prefix, index + 1),
                       [&] { return expand_once(options, scope, previous); });
    if (numbered && index == count - 1) workshop_.name_value(scope.prefix + name, previous);
  }
  return previous;
}

ValueId Expander::expand_once(const Json& options, const Scope& scope, ValueId previous) {
  if (++expanded_ > kMaxExpandedLayers) refuse("the network is past the limit of ", kMaxExpandedLayers, " layers");
  const Fields fields(options);
  if (!fields.has("type")) refuse("\"type\" is missing from ", shown(options));
  const std::string type = lower_case(fields.text("type"));
  const auto kind = layer_kinds().find(type);
  const auto block = blocks_.find(type);
  if (kind != layer_kinds().end()) {
    fields.allow_only(concatenate(kind->second.keys, ' ', kEntryKeys, kLayerKeys));
  } else if (block == blocks_.end()) {
    refuse("unknown type \"", type, "\"; there are ", listed(keys_of(blocks_)), blocks_.empty() ? "" : ", ",
           listed(keys_of(layer_kinds())));
  }

  const std::vector<ValueId> operands = operands_of(fields, scope, previous);
  ValueId value = operands.front();
  if (fields.flag("if", !options.contains("if"))) {
    if (block != blocks_.end() && operands.size() > 1) refuse("a block takes one input; its layers can name others");
    value = block != blocks_.end()
                ? expand_block(block->second, options, scope, value)
                : build_layer(kind->second, LayerBuilder(workshop_, options, scope.prefix, operands));
  }
  if (fields.has("name")) workshop_.name_value(scope.prefix + fields.text("name"), value);
  return value;
}

ValueId Expander::expand_block(const Json& block, const Json& options, const Scope& scope, ValueId input) {
  if (scope.depth == kMaxBlockDepth) refuse("a block holds itself, or blocks nest past ", kMaxBlockDepth, " levels");
  const Fields call(options);
  Scope inner =
      new_scope(call.has("name") ? scope.prefix + call.text("name") + '.' : scope.prefix, input, scope.depth + 1);
  if (scope.variables.contains("index")) inner.variables["index"] = scope.variables.at("index");

  const Json& parameters = Fields(block).object("parameters");
  std::string keys = kEntryKeys;
  for (const auto& parameter : parameters.items()) keys += parameter.key() + ' ';
  call.allow_only(keys);
  for (const auto& [name, fallback] : parameters.items()) {
    inner.variables[name] = call.has(name) ? call.at(name) : evaluated(fallback, inner.variables);
  }
  return expand_list(block["layers"], inner);
}

std::vector<ValueId> Expander::operands_of(const Fields& options, const Scope& scope, ValueId previous) {
  std::vector<ValueId> operands;
  for (const char* key : {"from", "with"}) {
    for (const Json& operand : options.list(key)) {
      if (operand.is_number()) {
        operands.push_back(workshop_.graph.add_constant({{1}, {operand.get<float>()}}));
      } else if (operand == "input" && (scope.depth > 0 || !workshop_.named_values.contains("input"))) {
        operands.push_back(scope.input);
      } else {
        operands.push_back(workshop_.find_value(scope.prefix, as_text(operand, key)));
      }
    }
    if (operands.empty()) operands.push_back(previous);
  }
  return operands;
}

}  // namespace layerscope::describe
