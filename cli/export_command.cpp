#include "cli/commands.h"
#include "cli/setup_summary.h"
#include "engine/workflow/export_model.h"

namespace layerscope::cli {

Output export_command(const Call& call, const Progress& progress) {
  check_export_path(call.model, call.out);
  const Setup setup = open_setup(call.model, progress);
  const ExportSummary summary = export_onnx(*setup.model, setup.recipe, call.out, call.dialect);
  std::vector<std::string> notes = setup.model->notes;
  notes.insert(notes.end(), summary.notes.begin(), summary.notes.end());
  const Json facts{
      {"file", call.out}, {"dialect", to_string(summary.dialect)}, {"opset", summary.opset}, {"bytes", summary.bytes}};
  return {call.json ? json_with_setup(setup, facts)
                    : setup_facts(setup).text() + '\n' + describe_export(summary, call.out) + '\n',
          notes};
}

}  // namespace layerscope::cli
