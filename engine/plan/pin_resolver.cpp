#include "engine/plan/pin_resolver.h"

#include <algorithm>

#include "engine/graph/error.h"
#include "engine/runtime/device.h"

namespace layerscope {

ResolvedPins PinResolver::resolve(const Graph& graph, const Recipe& recipe) {
  ResolvedPins resolved;
  for (int layer = 0; layer < std::ssize(graph.layers) && !recipe.kernels.empty(); ++layer) {
    const auto pin = recipe.kernels.find(graph.layers[layer].name);
    if (pin == recipe.kernels.end()) continue;
    const std::string& name = pin->second.plugin;
    if (!found_.contains(name) && !refusals_.contains(name)) {
      const auto used = std::ranges::find(in_use_, name, &Plugin::name);
      try {
        found_.emplace(name, used != in_use_.end() ? *used : find_plugin(name));
      } catch (const Error& error) {
        refusals_[name] = error.what();
      }
    }
    if (found_.contains(name)) {
      resolved.sources.emplace(layer, KernelSource{found_.at(name), pin->second.variant});
    } else {
      resolved.unmet[layer] = refusals_[name];
    }
  }
  return resolved;
}

std::vector<std::string> PinResolver::choices() const {
  std::vector<std::string> names;
  for (const Plugin& plugin : installed_plugins()) {
    const bool is_used = std::ranges::count(in_use_, plugin) > 0;
    names.push_back(is_used ? plugin.name() : plugin.label());
  }
  const std::vector<Device> devices = installed_devices();
  for (const Device& device : devices) {
    names.push_back(devices.size() == 1 ? device.plugin.name() : device.plugin.label());
  }
  return names;
}

}  // namespace layerscope
