#include "tests/pipeline/trial.h"

#include <QTemporaryDir>
#include <cmath>
#include <random>

#include "engine/execute/calibrator.h"
#include "engine/graph/error.h"
#include "engine/load/load_model.h"
#include "engine/platform/files.h"

namespace layerscope::pipeline {
namespace {

/// More than one, so that carried states and whatever a run leaves in the arena count.
constexpr unsigned kFrames = 2;

void fill_with_noise(std::span<float> values, unsigned frame) {
  std::mt19937 generator(frame + 1);
  for (float& value : values) value = std::uniform_real_distribution<float>(-2, 2)(generator);
}

}  // namespace

std::shared_ptr<const Model> described(const Shape& input, const std::string& layers, const std::string& more) {
  static const QTemporaryDir folder;
  const std::string path = folder.filePath("network.json").toStdString();
  std::string shape;
  for (const int64_t size : input) shape += concatenate(shape.empty() ? "" : ", ", size);
  write_file(path,
             concatenate(R"({"version": 1, "inputs": {"x": [)", shape, "]}, ", more, R"("layers": [)", layers, "]}"));
  return load_model(path);
}

Trial::Trial(std::shared_ptr<const Model> model) : model_(std::move(model)) {
  Planner planner(model_, {.threads = 1, .plugin = "reference"});
  Calibrator calibrator(planner);
  for (unsigned frame = 0; frame < kFrames; ++frame) {
    fill_with_noise(calibrator.input(), frame);
    calibrator.observe();
  }
  calibration_ = calibrator.finish("noise");
  fp32_ = run(Recipe(), {.threads = 1, .plugin = "reference"}, PlanPurpose::InspectTensors).values;
}

Recipe Trial::recipe(const std::vector<std::string>& precisions) const {
  Recipe recipe;
  recipe.calibration = calibration_;
  size_t turn = 0;
  for (const Layer& layer : graph().layers) {
    recipe.layers[layer.name] = parse_precision(precisions[turn++ % precisions.size()]);
  }
  return recipe;
}

Results Trial::run(const Recipe& recipe, const EngineOptions& options, PlanPurpose purpose) const {
  return run(Planner(model_, options).plan(recipe, purpose));
}

Results Trial::run(std::shared_ptr<const Plan> plan) const {
  Results results{std::move(plan)};
  Executor executor(results.plan);
  for (unsigned frame = 0; frame < kFrames; ++frame) {
    fill_with_noise(executor.input(), frame);
    executor.run();
    for (size_t index = 0; index < graph().outputs.size(); ++index) {
      results.values.insert(results.values.end(), executor.output(index).begin(), executor.output(index).end());
    }
  }
  return results;
}

double closeness(const std::vector<float>& values, const std::vector<float>& expected) {
  double signal = 0;
  double noise = 0;
  for (size_t index = 0; index < expected.size(); ++index) {
    signal += std::pow(expected[index], 2);
    noise += std::pow(values.at(index) - expected[index], 2);
  }
  return noise == 0 ? INFINITY : 10 * std::log10(signal / noise);
}

std::string steps_of(const Plan& plan) {
  std::string text;
  for (const Step& step : plan.steps) text += concatenate("\n  ", step.name, " | ", step.precision, " | ", step.kernel);
  return text;
}

}  // namespace layerscope::pipeline
