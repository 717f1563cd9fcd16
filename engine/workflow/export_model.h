#pragma once

#include "engine/export/export_onnx.h"
#include "engine/workflow/model_options.h"

namespace layerscope {

/// Refuses a path that does not end in .onnx, and the model's own file, whose float weights would be lost.
void check_export_path(const ModelOptions& options, const std::filesystem::path& path);

/// "Wrote model.onnx: ONNX, opset 13, 11.8 MB".
std::string describe_export(const ExportSummary& summary, const std::filesystem::path& path);

}  // namespace layerscope
