#include "engine/onnx/compose/builder.h"

#include <algorithm>

#include "engine/onnx/compose/apply.h"
#include "engine/onnx/compose/work_limit.h"
#include "engine/simplify/simplify.h"

namespace layerscope::onnx_import {
namespace {

constexpr size_t kMaxLayers = 400'000;

/// The layer that users know a node by has the highest.
int prominence(const Layer& layer) {
  if (!weights_of(layer.operation).empty()) return 4;
  return std::visit(Overloaded{[](const op::Convert&) { return 0; }, [](const op::Reshape&) { return 0; },
                               [](const op::Remap&) { return 1; }, [](const op::Elementwise&) { return 2; },
                               [](const op::Activate&) { return 2; }, [](const op::ScaleShift&) { return 2; },
                               [](const auto&) { return 3; }},
                    layer.operation);
}

/// The limits of int32 and beyond stand for infinity in bounds and masks, so they need not be exact.
void refuse_inexact_integers(const Operand& constant) {
  const auto* integers = std::get_if<Integers>(constant.numbers.get());
  if (integers == nullptr) return;
  for (const int64_t number : *integers) {
    if (number > -INT32_MAX && number < INT32_MAX && static_cast<int64_t>(static_cast<float>(number)) != number) {
      refuse("layers compute in fp32, which cannot hold the integer ", number);
    }
  }
}

}  // namespace

Operand Builder::add_input(const std::string& name, const Shape& shape, ElementType type) {
  std::vector<Operand> input{operand_of(draft_.add_input(name, shape, traits_of(type).port_type))};
  input[0].type = type;
  input[0] = convert(input[0], format_of_type(type));
  finish_node(name, input);
  return input[0];
}

void Builder::add_output(const std::string& name, const Operand& operand) {
  std::vector<Operand> output{with_codes_computed(operand)};
  finish_node(name, output);
  draft_.outputs.push_back({name, value_of(output[0]), traits_of(operand.type).port_type});
}

std::vector<Operand> Builder::add_layer(const std::string& kind, Operation operation,
                                        const std::vector<Operand>& operands, const std::vector<Shape>& shapes,
                                        const Format& format) {
  if (draft_.layers.size() >= kMaxLayers) {
    throw WorkLimit::Exceeded(concatenate("it is past the limit of ", kMaxLayers, " layers"));
  }
  Layer layer{.kind = kind, .operation = std::move(operation)};
  for (const Operand& operand : operands) layer.inputs.push_back(value_of(operand));
  std::vector<Operand> results;
  for (const Shape& shape : shapes) {
    layer.outputs.push_back(draft_.add_value(shape));
    draft_.values.back().given_format = format;
    results.push_back(operand_of(layer.outputs.back()));
  }
  if (std::holds_alternative<op::Convert>(layer.operation)) converted_from_[layer.outputs[0]] = layer.inputs[0];
  draft_.layers.push_back(std::move(layer));
  return results;
}

void Builder::finish_node(const std::string& name, std::vector<Operand>& results) {
  for (Operand& result : results) round_to_type(result);
  const std::span<Layer> added = std::span(draft_.layers).subspan(first_unnamed_layer_);
  const auto main = std::ranges::max_element(added, {}, prominence);
  for (Layer& layer : added) {
    layer.name = &layer == &*main ? name : concatenate(name, '/', layer.kind);
    layer.sources = {name};
  }
  first_unnamed_layer_ = draft_.layers.size();
  first_new_value_ = static_cast<ValueId>(draft_.values.size());
}

void Builder::keep_conversions_separate() {
  for (Layer& layer : std::span(draft_.layers).subspan(first_unnamed_layer_)) {
    if (std::holds_alternative<op::Convert>(layer.operation)) layer.kind = kSeparateConversionKind;
  }
}

void Builder::round_to_type(Operand& result) {
  const Format format = format_of_type(result.type);
  if (format == Format{} || result.given_format != Format{}) return;
  if (result.is_constant()) {
    result = cast_constant(result, result.type);
  } else if (result.value >= first_new_value_) {
    result.given_format = format;
    draft_.values[result.value].given_format = format;
  }
}

Operand Builder::before_rounding(const Operand& x) {
  const auto found = converted_from_.find(x.value);
  return operand_of(found == converted_from_.end() ? x.value : found->second);
}

ValueId Builder::value_of(const Operand& operand) {
  if (!operand.is_constant()) return operand.value;
  refuse_inexact_integers(operand);
  const ValueId value = draft_.add_constant({operand.shape, operand.reals()});
  draft_.values[value].given_format = operand.given_format;
  return value;
}

Operand Builder::operand_of(ValueId value) {
  return {
      .shape = draft_.shape(value), .value = value, .given_format = draft_.values[value].given_format, .builder = this};
}

std::vector<bool> Builder::needed_values() const {
  std::vector<bool> needed = draft_.leaves();
  for (auto layer = draft_.layers.rbegin(); layer != draft_.layers.rend(); ++layer) {
    if (std::ranges::none_of(layer->outputs, [&](ValueId output) { return needed[output]; })) continue;
    for (const ValueId output : layer->outputs) needed[output] = true;
    for (const ValueId input : layer->inputs) needed[input] = true;
  }
  return needed;
}

Graph Builder::finish() {
  const std::vector<bool> needed = needed_values();
  Graph graph;
  std::vector<ValueId> moved(draft_.values.size(), -1);
  for (const Port& input : draft_.inputs) {
    moved[input.value] = graph.add_input(input.name, draft_.shape(input.value), input.type);
  }
  for (size_t value = 0; value < moved.size(); ++value) {
    if (!needed[value] || !draft_.values[value].constant) continue;
    moved[value] = static_cast<ValueId>(graph.values.size());
    graph.values.push_back(draft_.values[value]);
  }
  for (Layer& layer : draft_.layers) {
    if (!needed[layer.outputs[0]]) continue;
    for (ValueId& input : layer.inputs) input = moved[input];
    graph.add_layer(layer.name, layer.kind, std::move(layer.operation), layer.inputs);
    Layer& added = graph.layers.back();
    added.sources = layer.sources;
    for (size_t index = 0; index < added.outputs.size(); ++index) {
      moved[layer.outputs[index]] = added.outputs[index];
      graph.values[added.outputs[index]].given_format = draft_.values[layer.outputs[index]].given_format;
    }
  }
  for (const Port& output : draft_.outputs) graph.outputs.push_back({output.name, moved[output.value], output.type});
  return graph;
}

}  // namespace layerscope::onnx_import
