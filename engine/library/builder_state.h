#pragma once

#include "engine/graph/model.h"
#include "engine/include/layerscope/layerscope.h"
#include "engine/quantize/recipe.h"

namespace layerscope {

struct Builder::State {
  Graph graph;
  Recipe recipe;
  std::map<std::string, ValueId> named;
  std::string current;  ///< what the next layer reads
  Precision precision;

  /// Refuses a name that nothing has.
  ValueId find(const std::string& name) const;
  void require_new(const std::string& name) const;
  /// Adds a layer that reads the current value and then `others`.
  void add(const std::string& name, const std::string& kind, Operation operation,
           const std::vector<std::string>& others = {});
  /// The network so far.
  Model model() const;
};

/// Refuses a tensor whose values do not fill its shape, naming it as `what`.
void require_filled(const Tensor& tensor, const std::string& what);

}  // namespace layerscope
