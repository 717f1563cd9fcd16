#include "engine/graph/error.h"
#include "engine/onnx/compose/apply.h"
#include "engine/onnx/lower/operators.h"
#include "engine/runtime/custom_operations.h"

namespace layerscope::onnx_import {

Lowering custom_lowering(const std::string& name) {
  if (name.find('.') == std::string::npos) refuse("the operator is not supported");
  if (!is_custom_operation(name))
    refuse("the operator is not supported, and no loaded plugin defines it (see --load-plugin)");
  return [name](const Node& node) -> Results {
    CustomAttributes attributes;
    for (const auto& [key, given] : node.attributes) {
      if (given.tensor || given.strings.size() > 1) refuse("its attribute ", key, " must be numbers or one string");
      CustomAttribute& value = attributes[key];
      value.numbers.assign(given.reals.begin(), given.reals.end());
      if (!given.integers.empty()) value.numbers.assign(given.integers.begin(), given.integers.end());
      if (!given.strings.empty()) value.text = given.strings.front();
    }
    const op::Custom custom = custom_operation(name, std::move(attributes));
    return apply_all(custom.operation->kind(), custom, node.all_inputs());
  };
}

}  // namespace layerscope::onnx_import
