#pragma once

#include <onnx/onnx_pb.h>

#include <QTemporaryDir>
#include <filesystem>

#include "engine/plan/plan.h"

namespace layerscope::testing {

/// A model from ONNX's text syntax: "(float[2] x) => (float[2] y) <initializers> { y = Relu(x) }".
onnx::ModelProto onnx_of(const std::string& graph, int opset = 17);

/// A scratch folder for ONNX files.
class OnnxFolder {
 public:
  std::filesystem::path path(const std::string& name = "model.onnx") const;
  std::shared_ptr<const Model> open(const onnx::ModelProto& file, const InputBinding& binding = {}) const;
  std::shared_ptr<const Model> open(const std::string& graph) const { return open(onnx_of(graph)); }

 private:
  QTemporaryDir folder_;
};

std::shared_ptr<const Plan> plan_of(std::shared_ptr<const Model> model, const Recipe& recipe = {});

using Numbers = std::vector<float>;
std::vector<Numbers> outputs_of(std::shared_ptr<const Model> model, const std::vector<Numbers>& inputs);

}  // namespace layerscope::testing
