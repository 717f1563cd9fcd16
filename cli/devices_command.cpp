#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/setup_summary.h"
#include "engine/report/json_text.h"
#include "engine/runtime/device.h"
#include "engine/tune/kernel_times.h"

namespace layerscope::cli {
namespace {

Output list_devices(const Call& call) {
  Json list = Json::array();
  Table table({{"Plugin"}, {"Device"}, {"Driver"}});
  for (const Device& device : installed_devices()) {
    list.push_back({{"plugin", device.plugin.label()}, {"name", device.name}, {"driver", device.driver}});
    table.add({device.plugin.label(), device.name, device.driver});
  }
  if (call.json) return {json_text({{"version", 1}, {"devices", list}}) + '\n'};
  return {list.empty() ? "There is no device. A GPU needs its maker's OpenCL driver.\n" : table.text()};
}

}  // namespace

Output devices_command(const Call& call, const Progress& progress) {
  if (call.model.model.empty()) return list_devices(call);
  const Setup setup = open_setup(call.model, progress);
  Json list = Json::array();
  Table table({{"Plugin"}, {"Device"}, {"Network ms", Table::Align::Right}, {}});
  for (const TimedDevice& timed : measure_devices(setup, call.model.engine, progress)) {
    const bool ran = timed.refusal.empty();
    Json entry{{"plugin", timed.plugin}, {"name", timed.name}, {"default", timed.is_default}};
    entry[ran ? "network_ms" : "reason"] = ran ? Json(timed.network_ms) : Json(timed.refusal);
    list.push_back(entry);
    table.add({timed.plugin, timed.name, ran ? fmt::format("{:.4f}", timed.network_ms) : "",
               timed.is_default ? "the default from now on" : timed.refusal});
  }
  return {call.json ? json_with_setup(setup, {{"devices", list}}) : table.text() + '\n' + setup_facts(setup).text(),
          setup.model->notes};
}

}  // namespace layerscope::cli
