// Gives every layer of a model one precision, and times the steps whose names start with one of the prefixes:
// benchmark_layer_worker MODEL PRECISION THREADS ISA PREFIX…

#include <algorithm>
#include <random>

#include "engine/execute/calibrator.h"
#include "engine/graph/error.h"
#include "engine/load/load_model.h"
#include "tests/benchmarks/serve_timings.h"

int main(int argc, char** argv) try {
  using namespace layerscope;
  if (argc < 6) refuse("Usage: benchmark_layer_worker MODEL PRECISION THREADS ISA PREFIX…");
  const std::shared_ptr<const Model> model = load_model(argv[1]);
  const Graph& graph = model->graph;
  Planner planner(model, {.threads = std::stoi(argv[3]), .instruction_set = argv[4]});

  const auto feed = [&](auto& runner) {
    std::minstd_rand generator;
    std::uniform_real_distribution<float> noise(-2, 2);
    for (size_t index = 0; index < graph.inputs.size(); ++index) {
      std::ranges::generate(runner.input(index), [&] { return noise(generator); });
    }
  };
  Recipe recipe;
  for (const Layer& layer : graph.layers) recipe.layers[layer.name] = parse_precision(argv[2]);
  if (needs_calibration(graph, recipe)) {
    Calibrator calibrator(planner);
    feed(calibrator);
    calibrator.observe();
    recipe.calibration = calibrator.finish("noise");
  }
  Executor executor(planner.plan(recipe));
  feed(executor);

  std::vector<size_t> counted;
  for (size_t step = 0; step < executor.plan().steps.size(); ++step) {
    const auto starts_name = [&](const char* prefix) { return executor.plan().steps[step].name.starts_with(prefix); };
    if (std::any_of(argv + 5, argv + argc, starts_name)) counted.push_back(step);
  }
  if (counted.empty()) refuse("No step has such a name");
  benchmarks::serve_own_timings([&] {
    executor.run();
    double milliseconds = 0;
    for (const size_t step : counted) milliseconds += executor.step_ms()[step];
    return milliseconds;
  });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
