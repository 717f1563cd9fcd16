#include "cli/commands.h"
#include "cli/setup_summary.h"
#include "engine/report/json_text.h"
#include "engine/runtime/plugin.h"

namespace layerscope::cli {

Output plugins_command(const Call& call, const Progress& /*progress*/) {
  Json list = Json::array();
  Table table({{"File"}, {"Plugin"}, {"State"}});
  for (const PluginFile& found : plugin_files()) {
    const std::string label = found.plugin ? found.plugin->label() : "";
    Json entry{{"file", found.path.string()}, {"loaded", found.plugin.has_value()}};
    entry[found.plugin ? "name" : "reason"] = found.plugin ? label : found.refusal;
    list.push_back(entry);
    table.add({found.path.string(), label, found.plugin ? "loaded" : "not loaded: " + found.refusal});
  }
  const Json object{{"version", 1}, {"interface_version", LS_INTERFACE_VERSION}, {"plugins", list}};
  return {call.json ? json_text(object) + '\n' : table.text()};
}

}  // namespace layerscope::cli
