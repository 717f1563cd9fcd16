// Times the closed form, a sweep and the stepped simulator, and fails if one is slower than docs/simulation.md says.

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "engine/simulate/simulate.h"
#include "engine/simulate/sweep.h"
#include "engine/simulate/target_file.h"
#include "engine/workflow/stepping.h"

namespace layerscope {
namespace {

/// Prints the median of the runs, and returns whether it is within the limit.
bool is_within(const std::string& what, double limit_ms, int runs, const std::function<void()>& work) {
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  const double median = times[times.size() / 2];
  std::printf("| %s | %.2f ms | %g ms |\n", what.c_str(), median, limit_ms);
  std::fflush(stdout);
  return median <= limit_ms;
}

ModelOptions in_int8(const char* model) {
  ModelOptions options;
  options.model = model;
  options.precision = parse_precision("int8");
  options.rounding = Rounding::Nearest;
  options.engine.threads = 1;
  return options;
}

bool closed_form_is_fast() {
  const Setup setup = open_precisions(in_int8("resnet50"));
  const Graph& graph = setup.model->graph;
  bool fast = true;
  std::vector<std::string> names = target_presets();
  names.emplace_back("core-array:256");
  for (const std::string& name : names) {
    const Target target = open_target(name);
    fast &= is_within("ResNet-50 on " + name, 5, 21, [&] { simulate(workloads_of(graph, setup.recipe), target); });
  }
  const Target target = open_target(kDefaultTarget);
  const std::vector axes{
      parse_sweep_axis(target, "side=4,8,12,16,24,32,48,64,96,128"),
      parse_sweep_axis(target, "on_chip_bytes=256KiB,512KiB,1MiB,2MiB,3MiB,4MiB,6MiB,8MiB,16MiB,32MiB"),
      parse_sweep_axis(target, "ddr_bytes_per_cycle=1,2,4,8,12,16,24,32,64,128")};
  return is_within("ResNet-50 on 1,000 core arrays", 2000, 1,
                   [&] { sweep(workloads_of(graph, setup.recipe), target, axes); }) &&
         fast;
}

bool stepping_is_fast() {
  const ModelOptions options = in_int8("resnet18");
  const Setup setup = open_setup(options);
  bool fast = true;
  for (const std::string name :
       {"core-array:32", "systolic:32x32:ws", "systolic:32x32:os", "systolic:32x32:is", "fpga-zu9eg"}) {
    const Simulation simulation = simulate(workloads_of(setup.model->graph, setup.recipe), open_target(name));
    fast &= is_within("ResNet-18 stepped on " + name, 10'000, 1, [&] {
      const SteppedRun run = step_model(setup, options.engine, simulation);
      if (!run.disagreement.empty()) refuse(summary_of(run));
    });
  }
  return fast;
}

}  // namespace
}  // namespace layerscope

int main() try {
  std::puts("| Work, in int8 on one thread | Time | Limit |\n|---|---|---|");
  const bool closed_form = layerscope::closed_form_is_fast();
  return layerscope::stepping_is_fast() && closed_form ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
