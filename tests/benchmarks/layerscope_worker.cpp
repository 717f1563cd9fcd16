// Keeps one model open and times it on request: benchmark_worker MODEL RECIPE THREADS ISA
// The recipe must be a saved one. Only the engine is linked, so peak memory leaves out OpenCV.

#include <algorithm>
#include <random>

#include "engine/execute/executor.h"
#include "engine/graph/error.h"
#include "engine/load/load_model.h"
#include "engine/plan/planner.h"
#include "engine/workflow/recipe_file.h"
#include "tests/benchmarks/serve_timings.h"

int main(int argc, char** argv) try {
  using namespace layerscope;
  if (argc != 5) refuse("Usage: benchmark_worker MODEL RECIPE THREADS ISA");
  const std::shared_ptr<const Model> model = load_model(argv[1]);
  const EngineOptions engine{.threads = std::stoi(argv[3]), .instruction_set = argv[4]};
  Executor executor(Planner(model, engine).plan(load_recipe(argv[2], *model).recipe));
  std::mt19937 random(0);
  std::normal_distribution<float> noise;
  std::ranges::generate(executor.input(), [&] { return noise(random); });
  benchmarks::serve_timings([&] { executor.run(); });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
