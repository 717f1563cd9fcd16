#pragma once

#include <map>
#include <set>
#include <string>

#include "engine/onnx/compose/operand.h"

namespace layerscope::onnx_import {

/// Collects the layers that the file's nodes are lowered to.
class Builder {
 public:
  Operand add_input(const std::string& name, const Shape& shape, ElementType type);
  void add_output(const std::string& name, const Operand& operand);

  /// For apply_all, which knows the results' shapes and format.
  std::vector<Operand> add_layer(const std::string& kind, Operation operation, const std::vector<Operand>& operands,
                                 const std::vector<Shape>& shapes, const Format& format);

  /// Names the layers added since the last call: the main one after the node, the others "node/kind". The node's
  /// 16-bit float results get their format.
  void finish_node(const std::string& name, std::vector<Operand>& results);

  /// Keeps simplification from fusing the Convert layers of the current node.
  void keep_conversions_separate();

  /// What a Convert layer made `x` from; `x` itself if none did.
  Operand before_rounding(const Operand& x);

  void note(const std::string& text) { notes_.insert(text); }
  const std::set<std::string>& notes() const { return notes_; }

  /// The graph, without the layers that no output needs.
  Graph finish();

 private:
  ValueId value_of(const Operand& operand);
  Operand operand_of(ValueId value);
  void round_to_type(Operand& result);
  std::vector<bool> needed_values() const;

  Graph draft_;
  std::map<ValueId, ValueId> converted_from_;
  size_t first_unnamed_layer_ = 0;
  ValueId first_new_value_ = 0;
  std::set<std::string> notes_;
};

}  // namespace layerscope::onnx_import
