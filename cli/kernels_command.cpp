#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/setup_summary.h"
#include "engine/report/json_text.h"
#include "engine/tune/kernel_times.h"
#include "engine/workflow/recipe_file.h"

namespace layerscope::cli {

Output kernels_command(const Call& call, const Progress& progress) {
  const std::shared_ptr<const Model> model = open_model(call.model, progress);
  check_layer_names({call.inputs.begin(), call.inputs.end()}, *model);
  const Setup setup = set_up(model, call.model, progress);
  const std::vector<Layer>& layers = setup.model->graph.layers;

  constexpr Table::Align kRight = Table::Align::Right;
  Table table(
      {{"Layer"}, {"Pin"}, {"Kernel"}, {"Layer ms", kRight}, {"Overhead ms", kRight}, {"Network ms", kRight}, {}});
  Json list = Json::array();
  for (const std::string& name : call.inputs) {
    const auto layer = static_cast<int>(std::ranges::find(layers, name, &Layer::name) - layers.begin());
    Json kernels = Json::array();
    for (const TimedKernel& timed : time_kernels(setup, call.model.engine, layer, progress)) {
      kernels.push_back({{"pin", to_string(timed.pin)},
                         {"kernel", timed.kernel},
                         {"in_use", timed.in_use},
                         {"layer_ms", timed.layer_ms},
                         {"overhead_ms", timed.overhead_ms},
                         {"network_ms", timed.network_ms}});
      table.add({name, to_string(timed.pin), timed.kernel, fmt::format("{:.4f}", timed.layer_ms),
                 fmt::format("{:.4f}", timed.overhead_ms), fmt::format("{:.4f}", timed.network_ms),
                 timed.in_use ? "in use" : ""});
    }
    if (kernels.empty()) table.add({name, "", "none: it shares its input's memory", "", "", "", ""});
    list.push_back({{"name", name}, {"kernels", kernels}});
  }
  return {call.json ? json_with_setup(setup, {{"layers", list}}) : table.text() + '\n' + setup_facts(setup).text(),
          setup.model->notes};
}

}  // namespace layerscope::cli
