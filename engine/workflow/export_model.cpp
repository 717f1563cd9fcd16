#include "engine/workflow/export_model.h"

#include "engine/describe/text.h"
#include "engine/graph/error.h"
#include "engine/report/text.h"

namespace layerscope {

void check_export_path(const ModelOptions& options, const std::filesystem::path& path) {
  if (describe::lower_case(path.extension().string()) != ".onnx") {
    refuse("Cannot export to ", path.string(), ": the name must end in .onnx");
  }
  std::error_code not_both_files;
  if (std::filesystem::equivalent(options.model, path, not_both_files)) {
    refuse("Cannot export to ", path.string(), ": it is the model's own file, which would be lost");
  }
}

std::string describe_export(const ExportSummary& summary, const std::filesystem::path& path) {
  return concatenate("Wrote ", path.string(), ": ", to_string(summary.dialect), ", opset ", summary.opset, ", ",
                     bytes_text(summary.bytes));
}

}  // namespace layerscope
