// Keeps one model open and times it on request: benchmark_worker MODEL RECIPE THREADS ISA

#include "engine/execute/executor.h"
#include "engine/workflow/samples.h"
#include "engine/workflow/setup.h"
#include "tests/benchmarks/serve_timings.h"

int main(int argc, char** argv) try {
  using namespace layerscope;
  if (argc != 5) refuse("Usage: benchmark_worker MODEL RECIPE THREADS ISA");
  ModelOptions options;
  options.model = argv[1];
  options.recipe = argv[2];
  options.engine = {.threads = std::stoi(argv[3]), .instruction_set = argv[4]};
  const Setup setup = open_setup(options);
  Executor executor(Planner(setup.model, options.engine).plan(setup.recipe));
  fill_with_noise(DataType::Float32, executor.input(), 0);
  benchmarks::serve_timings([&] { executor.run(); });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
