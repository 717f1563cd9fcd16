// Keeps one model open and times it on request: benchmark_worker MODEL RECIPE THREADS ISA INPUT.npy
// The recipe must be a saved one. Only the engine is linked, so peak memory leaves out OpenCV.

#include <algorithm>

#include "engine/arrays/npy.h"
#include "engine/execute/executor.h"
#include "engine/graph/error.h"
#include "engine/load/load_model.h"
#include "engine/plan/planner.h"
#include "engine/workflow/recipe_file.h"
#include "tests/benchmarks/serve_timings.h"

int main(int argc, char** argv) try {
  using namespace layerscope;
  if (argc != 6) refuse("Usage: benchmark_worker MODEL RECIPE THREADS ISA INPUT.npy");
  const std::shared_ptr<const Model> model = load_model(argv[1]);
  const EngineOptions engine{.threads = std::stoi(argv[3]), .instruction_set = argv[4]};
  Executor executor(Planner(model, engine).plan(load_recipe(argv[2], *model).recipe));
  const Tensor input = read_npy(argv[5]);
  if (input.values.size() != executor.input().size()) refuse(argv[5], " does not fit the model's input");
  std::ranges::copy(input.values, executor.input().begin());
  benchmarks::serve_timings([&] { executor.run(); });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
