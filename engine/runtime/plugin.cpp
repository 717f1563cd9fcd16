#include "engine/runtime/plugin.h"

#include <algorithm>
#include <functional>

#include "engine/graph/error.h"
#include "engine/platform/locations.h"
#include "engine/platform/machine.h"
#include "engine/platform/shared_library.h"

namespace layerscope {
namespace {

/// Moves the plugins with that property to the front.
template <typename Property>
void prefer(std::vector<Plugin>& plugins, const std::string& wanted, const char* what, Property property) {
  const auto matches = [&](const Plugin& plugin) { return std::invoke(property, plugin) == wanted; };
  if (wanted.empty() || std::stable_partition(plugins.begin(), plugins.end(), matches) != plugins.begin()) return;
  std::string choices;
  for (const Plugin& plugin : plugins) {
    const std::string choice = std::invoke(property, plugin);
    if (!choice.empty()) choices += (choices.empty() ? "" : ", ") + choice;
  }
  refuse("The ", what, " \"", wanted, "\" is not available on this machine; choose from: ", choices);
}

}  // namespace

Plugin::Plugin(const std::filesystem::path& file, std::string instruction_set)
    : functions_(reinterpret_cast<decltype(&layerscope_plugin)>(load_symbol(file, "layerscope_plugin"))()),
      instruction_set_(std::move(instruction_set)) {
  if (functions_->interface_version != LS_INTERFACE_VERSION) {
    refuse(file.string(), " was built for plugin interface ", functions_->interface_version, ", not ",
           LS_INTERFACE_VERSION);
  }
}

std::vector<Plugin> installed_plugins() {
  std::vector<Plugin> plugins;
  for (const std::string& instruction_set : supported_instruction_sets()) {
    const std::filesystem::path file = plugin_directory() / ("layerscope-cpu-" + instruction_set + ".so");
    if (std::filesystem::exists(file)) plugins.emplace_back(file, instruction_set);
  }
  plugins.emplace_back(plugin_directory() / "layerscope-reference.so");
  return plugins;
}

std::vector<Plugin> choose_plugins(const std::string& preferred, const std::string& instruction_set) {
  std::vector<Plugin> builds = installed_plugins();
  prefer(builds, instruction_set, "instruction set", &Plugin::instruction_set);
  std::vector<Plugin> chosen;
  for (const Plugin& build : builds) {
    if (std::ranges::count(chosen, build.name(), &Plugin::name) == 0) chosen.push_back(build);
  }
  prefer(chosen, preferred, "plugin", &Plugin::name);
  return chosen;
}

}  // namespace layerscope
