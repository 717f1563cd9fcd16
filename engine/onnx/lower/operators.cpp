#include "engine/onnx/lower/operators.h"

namespace layerscope::onnx_import {

const Operators& operators() {
  static const Operators all = [] {
    Operators merged;
    for (const auto family :
         {constant_operators, einsum_operators, elementwise_operators, indexing_operators, layout_operators,
          matrix_operators, normalization_operators, qonnx_operators, quantized_operators, recurrent_operators,
          reduction_operators, resize_operators, window_operators}) {
      merged.merge(family());
    }
    return merged;
  }();
  return all;
}

std::string operator_name(const std::string& domain, const std::string& type) {
  if (domain.empty() || domain == "ai.onnx") return type;
  const bool is_qonnx =
      domain == "qonnx.custom_op.general" || domain == "finn.custom_op.general" || domain == "onnx.brevitas";
  return (is_qonnx ? "qonnx" : domain) + "." + type;
}

}  // namespace layerscope::onnx_import
