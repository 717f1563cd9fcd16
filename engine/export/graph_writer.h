#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "engine/graph/tensor.h"
#include "engine/onnx/compose/element_type.h"
#include "engine/onnx/metadata.h"

namespace layerscope::onnx_export {

using onnx_import::ElementType;

/// Of a tensor in the file.
using Name = std::string;
using Integers = std::vector<int64_t>;
using AttributeValue =
    std::variant<int64_t, float, std::string, Integers, std::vector<float>, std::vector<std::string>>;
using Attributes = std::map<std::string, AttributeValue>;

/// Collects an ONNX graph, and hides protobuf. Nodes are written as opset 13 has them.
class GraphWriter {
 public:
  GraphWriter();
  ~GraphWriter();
  GraphWriter(const GraphWriter&) = delete;
  GraphWriter& operator=(const GraphWriter&) = delete;

  /// Ports come first, so that they get the names that they ask for. One that is taken gets a number.
  Name declare_input(const std::string& name, const Shape& shape, ElementType type);
  Name declare_output(const std::string& name, const Shape& shape, ElementType type);
  /// Makes `tensor` the value of a declared output.
  void set_output(const Name& output, const Name& tensor);

  /// What follows is named after this layer.
  void begin_layer(const std::string& name);
  /// A node named "layer/type". What stands before a type's last dot is its domain; "qonnx" is QONNX's.
  Name node(const std::string& type, const std::vector<Name>& inputs, const Attributes& attributes = {});
  /// The node that stands for the layer, and has its name.
  Name main_node(const std::string& type, const std::vector<Name>& inputs, const Attributes& attributes = {});
  /// Gives the last node another output.
  Name add_output();
  void describe_last_node(std::string_view text);
  Name cast(const Name& x, ElementType type) { return node("Cast", {x}, {{"to", static_cast<int64_t>(type)}}); }
  Name reshape(const Name& x, const Shape& shape) { return node("Reshape", {x, list(shape)}); }

  /// The values must be exact in the type. Types of 2 and 4 bits are packed.
  Name constant(const Shape& shape, std::span<const float> values, ElementType type = ElementType::Float32);
  Name scalar(float value, ElementType type = ElementType::Float32) { return constant({}, {&value, 1}, type); }
  Name list(const Integers& values);

  void require_opset(int64_t opset);
  int64_t opset() const;

  void note(const std::string& text) { notes_.insert(text); }
  const std::set<std::string>& notes() const { return notes_; }

  /// The file, without what no output needs.
  std::string finish(const std::string& graph_name, const onnx_metadata::Entries& metadata);

 private:
  struct State;
  std::unique_ptr<State> state_;
  std::set<std::string> notes_;
};

}  // namespace layerscope::onnx_export
