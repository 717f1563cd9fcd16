#pragma once

#include <string>

#include "engine/describe/expression.h"
#include "engine/describe/layer_builder.h"

namespace layerscope::describe {

/// Writes out blocks, repeats and conditions, and adds the layers that result to the workshop's graph.
class Expander {
 public:
  Expander(Workshop& workshop, const Json& blocks, Variables parameters);

  /// Returns the last layer's result.
  ValueId expand(const Json& layers, ValueId input);

 private:
  struct Scope {
    std::string prefix;
    Variables variables;
    ValueId input = 0;
    int depth = 0;
  };

  Scope new_scope(std::string prefix, ValueId input, int depth) const;
  ValueId expand_list(const Json& layers, const Scope& scope);
  ValueId expand_entry(const Json& entry, Scope scope, ValueId previous);
  ValueId expand_once(const Json& options, const Scope& scope, ValueId previous);
  ValueId expand_block(const Json& block, const Json& options, const Scope& scope, ValueId input);
  std::vector<ValueId> operands_of(const Fields& options, const Scope& scope, ValueId previous);

  Workshop& workshop_;
  std::map<std::string, Json> blocks_;
  Variables parameters_;
  int expanded_ = 0;
};

}  // namespace layerscope::describe
