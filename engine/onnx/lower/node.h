#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/onnx/compose/operand.h"

namespace layerscope::onnx_import {

/// A single number or string is a list of one.
struct Attribute {
  Integers integers;
  Reals reals;
  std::vector<std::string> strings;
  std::optional<Operand> tensor;
};

/// One node of the file, as its lowering sees it. Accessors refuse whatever is missing or of the wrong kind.
struct Node {
  int64_t opset = 0;
  std::vector<std::optional<Operand>> inputs;
  std::map<std::string, Attribute> attributes;
  std::vector<bool> used_outputs;

  bool has(size_t index) const { return index < inputs.size() && inputs[index].has_value(); }
  bool has(const std::string& attribute) const { return attributes.contains(attribute); }
  bool uses_output(size_t index) const { return index < used_outputs.size() && used_outputs[index]; }

  const Operand& input(size_t index) const;
  std::vector<Operand> all_inputs() const;
  /// `role` names the input in the refusal if it is computed.
  const Operand& constant(size_t index, const std::string& role) const;
  /// The same, for an input of one element.
  const Operand& single(size_t index, const std::string& role) const;

  /// Without a fallback, the attribute is required.
  int64_t integer(const std::string& name, std::optional<int64_t> fallback = {}) const;
  bool flag(const std::string& name, bool fallback = false) const { return integer(name, fallback ? 1 : 0) != 0; }
  float real(const std::string& name, std::optional<float> fallback = {}) const;
  std::string text(const std::string& name, const std::optional<std::string>& fallback = {}) const;
  Integers integers(const std::string& name, const std::optional<Integers>& fallback = {}) const;
  const Operand& tensor(const std::string& name) const;

  /// What older opsets give as an attribute and newer ones as a constant input.
  Integers integers(const std::string& name, size_t index, const std::optional<Integers>& fallback = {}) const;
  float real(const std::string& name, size_t index, float fallback) const;

  /// The same node on other inputs, for lowerings that build on another.
  Node with_inputs(const std::vector<Operand>& operands) const;
};

}  // namespace layerscope::onnx_import
