#include "cli/commands.h"
#include "cli/console.h"
#include "cli/setup_summary.h"
#include "engine/conformance/suite.h"
#include "engine/platform/locations.h"
#include "engine/report/json_text.h"
#include "engine/runtime/device.h"

namespace layerscope::cli {
namespace {

using conformance::Tally;
using conformance::Verdict;

Output list_plugins(bool as_json) {
  Json list = Json::array();
  Table table({{"File"}, {"Plugin"}, {"State"}, {"Defines"}});
  for (const PluginFile& found : plugin_files()) {
    const std::string label = found.plugin ? found.plugin->label() : "";
    Json entry{{"file", found.path.string()}, {"loaded", found.plugin.has_value()}};
    entry[found.plugin ? "name" : "reason"] = found.plugin ? label : found.refusal;
    std::string operations;
    for (const ls_definition& definition : found.plugin ? found.plugin->definitions() : std::span<ls_definition>()) {
      entry["operations"].push_back(definition.name);
      operations += concatenate(operations.empty() ? "" : ", ", definition.name);
    }
    list.push_back(entry);
    table.add({found.path.string(), label, found.plugin ? "loaded" : "not loaded: " + found.refusal, operations});
  }
  const std::string folder = user_plugin_directory().string();
  const Json object{
      {"version", 1}, {"interface_version", LS_INTERFACE_VERSION}, {"user_folder", folder}, {"plugins", list}};
  if (as_json) return {json_text(object) + '\n'};
  return {table.text() + (folder.empty() ? "" : "\nYour own plugins go into " + printable(folder) + '\n')};
}

std::vector<Plugin> plugins_in(const std::string& file) {
  const Plugin plugin = load_plugin_file(file);
  if (!plugin.has_devices()) return {plugin};
  std::vector<Plugin> on_devices;
  for (const Device& device : devices_of(plugin)) on_devices.push_back(device.plugin);
  return on_devices;
}

Json verdict_json(const Verdict& verdict) {
  Json kinds = Json::array();
  for (const Tally& tally : verdict.kinds) {
    kinds.push_back({{"kind", tally.kind},
                     {"offered", tally.offered},
                     {"run", tally.run},
                     {"failed", tally.failed},
                     {"failures", tally.failures}});
  }
  return {{"name", verdict.plugin}, {"passed", verdict.passed()}, {"kinds", kinds}};
}

std::string verdict_text(const Verdict& verdict) {
  using enum Table::Align;
  if (verdict.total(&Tally::run) == 0) return {};
  Table table({{"Kind"}, {"Offered", Right}, {"Run", Right}, {"Failed", Right}});
  std::string failures;
  for (const Tally& tally : verdict.kinds) {
    if (tally.run == 0) continue;
    table.add({tally.kind, std::to_string(tally.offered), std::to_string(tally.run), std::to_string(tally.failed)});
    for (const std::string& failure : tally.failures) failures += printable(failure) + '\n';
  }
  const std::string passed = concatenate(verdict.plugin, " passed ", verdict.total(&Tally::run), " cases and declined ",
                                         verdict.total(&Tally::offered) - verdict.total(&Tally::run), ".\n");
  return table.text() + '\n' + (verdict.passed() ? passed : failures);
}

Output check_plugin(const Call& call, const Progress& progress) {
  const PluginCheck& check = call.plugin_check;
  Output output;
  Json list = Json::array();
  for (const Verdict& verdict :
       conformance::check_plugins(plugins_in(*check.file), {check.kind, check.seed, check.cases}, progress)) {
    list.push_back(verdict_json(verdict));
    output.text += verdict_text(verdict);
    if (verdict.passed()) continue;
    const int run = verdict.total(&Tally::run);
    output.failures.push_back(
        run == 0 ? verdict.plugin + " declined every case, so nothing is checked; --kind and --cases offer it more"
                 : concatenate(verdict.plugin, " failed ", verdict.total(&Tally::failed), " of ", run, " cases"));
  }
  const Json object{{"version", 1}, {"file", *check.file}, {"passed", output.failures.empty()}, {"plugins", list}};
  if (call.json) output.text = json_text(object) + '\n';
  return output;
}

}  // namespace

Output plugins_command(const Call& call, const Progress& progress) {
  return call.plugin_check.file ? check_plugin(call, progress) : list_plugins(call.json);
}

}  // namespace layerscope::cli
