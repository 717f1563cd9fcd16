#pragma once

#include <layerscope/plugin.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/graph/cost.h"

namespace layerscope {

/// An attribute as a file or a program gives it.
struct CustomAttribute {
  std::vector<double> numbers;
  std::optional<std::string> text;
};
using CustomAttributes = std::map<std::string, CustomAttribute>;

/// One use of an operation that a plugin defines.
class CustomOperation {
 public:
  /// Fills in the defaults. Refuses an attribute that the definition lacks, or has with another type.
  CustomOperation(const ls_definition& definition, CustomAttributes given);
  ~CustomOperation() = default;
  CustomOperation(const CustomOperation&) = delete;
  CustomOperation& operator=(const CustomOperation&) = delete;

  /// It points into this object.
  ls_custom described() const;
  /// The name without its domain.
  std::string kind() const;
  bool takes_any_format() const { return definition_->any_format != 0; }

  struct Outline {
    std::vector<Shape> outputs;
    Cost cost;
  };
  /// Asks the plugin, and refuses with its reason.
  Outline outline(const std::vector<Shape>& inputs) const;

 private:
  const ls_definition* definition_;
  CustomAttributes given_;
  std::vector<ls_attribute> attributes_;
};

}  // namespace layerscope
