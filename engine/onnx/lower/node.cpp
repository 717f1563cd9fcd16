#include "engine/onnx/lower/node.h"

#include "engine/graph/error.h"

namespace layerscope::onnx_import {
namespace {

template <typename T>
T value_or_refusal(const std::string& name, const std::optional<T>& fallback) {
  if (!fallback) refuse("it lacks its ", name);
  return *fallback;
}

template <typename T>
T first_entry(const Node& node, const std::string& name, std::vector<T> Attribute::*list,
              const std::optional<T>& fallback) {
  if (!node.has(name)) return value_or_refusal(name, fallback);
  const std::vector<T>& entries = node.attributes.at(name).*list;
  if (entries.empty()) refuse("its attribute ", name, " has the wrong type");
  return entries[0];
}

}  // namespace

const Operand& Node::input(size_t index) const {
  if (index < inputs.size()) {
    if (const std::optional<Operand>& operand = inputs[index]) return *operand;
  }
  refuse("it lacks input ", index + 1);
}

std::vector<Operand> Node::all_inputs() const {
  std::vector<Operand> operands{input(0)};
  for (size_t index = 1; index < inputs.size(); ++index) operands.push_back(input(index));
  return operands;
}

const Operand& Node::constant(size_t index, const std::string& role) const {
  if (!input(index).is_constant()) refuse("its ", role, " must be constant, not computed from the model's inputs");
  return input(index);
}

const Operand& Node::single(size_t index, const std::string& role) const {
  if (input(index).size() != 1) refuse("its ", role, " has shape ", to_string(input(index).shape), ", not one element");
  return constant(index, role);
}

int64_t Node::integer(const std::string& name, std::optional<int64_t> fallback) const {
  return first_entry(*this, name, &Attribute::integers, fallback);
}

float Node::real(const std::string& name, std::optional<float> fallback) const {
  return first_entry(*this, name, &Attribute::reals, fallback);
}

std::string Node::text(const std::string& name, const std::optional<std::string>& fallback) const {
  return first_entry(*this, name, &Attribute::strings, fallback);
}

Integers Node::integers(const std::string& name, const std::optional<Integers>& fallback) const {
  return has(name) ? attributes.at(name).integers : value_or_refusal(name, fallback);
}

Integers Node::integers(const std::string& name, size_t index, const std::optional<Integers>& fallback) const {
  return has(index) ? constant(index, name).integers() : integers(name, fallback);
}

float Node::real(const std::string& name, size_t index, float fallback) const {
  return has(index) ? single(index, name).reals()[0] : real(name, fallback);
}

const Operand& Node::tensor(const std::string& name) const {
  if (has(name)) {
    if (const std::optional<Operand>& operand = attributes.at(name).tensor) return *operand;
  }
  refuse("its ", name, " is not a dense tensor of numbers");
}

Node Node::with_inputs(const std::vector<Operand>& operands) const {
  return {opset, {operands.begin(), operands.end()}, attributes, used_outputs};
}

}  // namespace layerscope::onnx_import
