#include "tests/onnx/onnx_folder.h"

#include <onnx/defs/parser.h>

#include <fstream>
#include <stdexcept>

#include "engine/execute/executor.h"
#include "engine/graph/error.h"
#include "engine/load/load_model.h"
#include "engine/plan/planner.h"

namespace layerscope::testing {

onnx::ModelProto onnx_of(const std::string& graph, int opset) {
  const std::string text = concatenate("<ir_version: 8, opset_import: [\"\" : ", opset, "]> test ", graph);
  onnx::ModelProto file;
  const onnx::Common::Status status = onnx::OnnxParser::Parse(file, text.c_str());
  if (!status.IsOK()) throw std::logic_error(status.ErrorMessage());
  return file;
}

std::filesystem::path OnnxFolder::path(const std::string& name) const {
  return std::filesystem::path(folder_.path().toStdString()) / name;
}

std::shared_ptr<const Model> OnnxFolder::open(const onnx::ModelProto& file, const InputBinding& binding) const {
  std::ofstream(path(), std::ios::binary) << file.SerializeAsString();
  return load_model(path(), {binding});
}

std::shared_ptr<const Plan> plan_of(std::shared_ptr<const Model> model, const Recipe& recipe) {
  return Planner(std::move(model), {.threads = 1}).plan(recipe);
}

std::vector<Numbers> outputs_of(std::shared_ptr<const Model> model, const std::vector<Numbers>& inputs) {
  Executor executor(plan_of(std::move(model)));
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (inputs[index].size() != executor.input(index).size()) throw std::logic_error("an input has the wrong size");
    std::ranges::copy(inputs[index], executor.input(index).begin());
  }
  executor.run();
  std::vector<Numbers> outputs(executor.plan().model->graph.outputs.size());
  for (size_t index = 0; index < outputs.size(); ++index) {
    outputs[index].assign(executor.output(index).begin(), executor.output(index).end());
  }
  return outputs;
}

}  // namespace layerscope::testing
