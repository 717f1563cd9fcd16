#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/graph/model.h"
#include "engine/quantize/recipe.h"

namespace layerscope {

enum class OnnxDialect {
  Standard,  ///< QuantizeLinear and DequantizeLinear around float operators
  Qonnx,     ///< Quant and BipolarQuant
};

struct ExportSummary {
  OnnxDialect dialect = OnnxDialect::Standard;
  int64_t opset = 0;
  int64_t bytes = 0;
  std::vector<std::string> notes;  ///< where the file differs from what the engine runs
};

/// Writes the model with the recipe's codes and rounding points, and with its preprocessing and labels as metadata.
/// Without a dialect it is standard ONNX, unless something has the codes ±1, for which only QONNX has an operator.
/// A failure leaves any old file whole.
ExportSummary export_onnx(const Model& model, const Recipe& recipe, const std::filesystem::path& path,
                          std::optional<OnnxDialect> dialect = {});

/// "ONNX" or "QONNX".
std::string to_string(OnnxDialect dialect);

}  // namespace layerscope
