#include "cli/commands.h"
#include "cli/setup_summary.h"
#include "engine/report/text.h"
#include "engine/workflow/classify.h"

namespace layerscope::cli {
namespace {

Json classifications_json(const std::vector<Classification>& results) {
  Json list = Json::array();
  for (const Classification& result : results) {
    Json top = Json::array();
    for (const ClassScore& entry : result.top) {
      top.push_back({{"index", entry.index}, {"label", entry.label}, {"score", entry.score}});
    }
    list.push_back({{"input", result.input.string()}, {"top", top}});
  }
  return {{"results", list}};
}

Table classifications_table(const std::vector<Classification>& results) {
  Table table({{"Input"}, {"Score", Table::Align::Right}, {"Class", Table::Align::Right}, {"Label"}});
  for (const Classification& result : results) {
    for (const ClassScore& entry : result.top) {
      const bool is_best = &entry == result.top.data();
      table.add(
          {is_best ? result.input.string() : "", percent_text(entry.score), std::to_string(entry.index), entry.label});
    }
  }
  return table;
}

}  // namespace

Output classify_command(const Call& call, const Progress& progress) {
  const Setup setup = open_setup(call.model, progress);
  const auto results = classify(setup, call.model.engine, {call.inputs.begin(), call.inputs.end()}, call.top, progress);
  return {call.json ? json_with_setup(setup, classifications_json(results))
                    : picture_facts(setup).text() + '\n' + classifications_table(results).text(),
          setup.model->notes};
}

}  // namespace layerscope::cli
