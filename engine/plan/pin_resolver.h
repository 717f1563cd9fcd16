#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/plan/kernel_selection.h"

namespace layerscope {

/// Both by layer.
struct ResolvedPins {
  std::map<int, KernelSource> sources;
  std::map<int, std::string> unmet;  ///< why this machine has no such plugin
};

/// Finds the plugins that pins name. A plain name means the build that the planner uses anyway.
class PinResolver {
 public:
  explicit PinResolver(std::vector<Plugin> in_use) : in_use_(std::move(in_use)) {}

  ResolvedPins resolve(const Graph& graph, const Recipe& recipe);
  /// What a pin could name on this machine, each plugin once.
  std::vector<std::string> choices() const;

 private:
  std::vector<Plugin> in_use_;
  std::map<std::string, Plugin> found_;
  std::map<std::string, std::string> refusals_;
};

}  // namespace layerscope
