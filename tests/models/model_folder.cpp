#include "tests/models/model_folder.h"

#include <algorithm>
#include <random>

#include "engine/arrays/safetensors.h"
#include "engine/describe/json.h"
#include "engine/execute/executor.h"
#include "engine/load/load_model.h"
#include "engine/plan/planner.h"
#include "engine/platform/files.h"

namespace layerscope::testing {

std::filesystem::path ModelFolder::path(const std::string& name) const {
  return std::filesystem::path(folder_.path().toStdString()) / name;
}

std::filesystem::path ModelFolder::write(const std::string& name, std::string_view bytes) const {
  write_file(path(name), bytes);
  return path(name);
}

std::shared_ptr<const Model> ModelFolder::network(const Shape& input, const std::string& layers, const Arrays& weights,
                                                  const std::string& more) const {
  if (!weights.empty()) write_safetensors(path("w.safetensors"), weights);
  return load_model(write("net.json", concatenate(R"({"version": 1, "inputs": {"x": )", describe::Json(input).dump(),
                                                  "},", more, weights.empty() ? "" : R"("weights": "w.safetensors",)",
                                                  R"("layers": [)", layers, "]}")));
}

Tensor run_model(const std::shared_ptr<const Model>& model, const std::vector<Values>& inputs) {
  Executor executor(Planner(model, {.threads = 1}).plan());
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (inputs[index].size() != executor.input(index).size()) refuse("The test's input has the wrong size");
    std::ranges::copy(inputs[index], executor.input(index).begin());
  }
  executor.run();
  return {model->graph.shape(model->graph.outputs[0].value), {executor.output().begin(), executor.output().end()}};
}

Tensor noise(const Shape& shape, unsigned seed) {
  std::mt19937 generator(seed);
  Tensor tensor{shape, Values(element_count(shape))};
  for (float& value : tensor.values) value = std::uniform_real_distribution<float>(-1, 1)(generator);
  return tensor;
}

bool nearly_equal(const Values& left, const Values& right, float tolerance) {
  return std::ranges::equal(left, right, [&](float a, float b) { return std::abs(a - b) <= tolerance; });
}

bool has_note(const Model& model, const std::string& words) {
  return std::ranges::any_of(model.notes,
                             [&](const std::string& note) { return note.find(words) != std::string::npos; });
}

}  // namespace layerscope::testing
