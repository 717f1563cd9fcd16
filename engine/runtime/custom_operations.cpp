#include "engine/runtime/custom_operations.h"

#include "engine/graph/error.h"
#include "engine/runtime/plugin.h"

namespace layerscope {
namespace {

/// Where several plugins define a name, the one that is asked first counts.
std::map<std::string, const ls_definition*> defined_operations() {
  std::map<std::string, const ls_definition*> definitions;
  for (const PluginFile& file : plugin_files()) {
    if (!file.plugin) continue;
    for (const ls_definition& definition : file.plugin->definitions())
      definitions.emplace(definition.name, &definition);
  }
  return definitions;
}

}  // namespace

bool is_custom_operation(const std::string& name) { return defined_operations().contains(name); }

op::Custom custom_operation(const std::string& name, CustomAttributes attributes) {
  const auto definitions = defined_operations();
  const auto found = definitions.find(name);
  if (found == definitions.end()) {
    std::string names;
    for (const auto& known : definitions) names += (names.empty() ? "; there are " : ", ") + known.first;
    refuse("no loaded plugin defines the operation \"", name, '"', names, " (--load-plugin names a plugin's file)");
  }
  return {std::make_shared<const CustomOperation>(*found->second, std::move(attributes))};
}

}  // namespace layerscope
