// Runs one network at each precision on every build of the cpu plugin, and fails unless all agree with the reference.
// The standard output has a checksum of each integer result, which must be the same on every machine.
#include <algorithm>
#include <bit>
#include <cmath>
#include <iostream>
#include <set>

#include "engine/execute/calibrator.h"
#include "engine/graph/error.h"
#include "engine/runtime/plugin.h"
#include "engine/simplify/simplify.h"
#include "tests/support/sketch/sketch.h"

namespace layerscope {
namespace {

using testing::Sketch;

/// Unlike the standard distributions, these are the same in every C++ library.
std::vector<float> noise(Sketch& sketch, int64_t count, float reach) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(sketch.between(-1000, 1000)) / 1000 * reach;
  return values;
}

op::Weights noise_weights(Sketch& sketch, const Shape& shape) {
  const int64_t count = element_count(shape);
  const float reach = std::sqrt(6.0F * static_cast<float>(shape[0]) / static_cast<float>(count));
  return {std::make_shared<const Tensor>(Tensor{shape, noise(sketch, count, reach)})};
}

ValueId convolve(Sketch& sketch, ValueId x, int64_t outputs, int64_t kernel, int64_t stride = 1, int64_t groups = 1) {
  const int64_t margin = kernel / 2;
  const op::Window window{{kernel, kernel}, {stride, stride}, {1, 1}, {margin, margin}, {margin, margin}};
  const op::Weights weights = noise_weights(sketch, {outputs, sketch.graph.shape(x)[1] / groups, kernel, kernel});
  return sketch.layer("conv", op::Convolution{.window = window, .weights = weights, .groups = groups}, {x});
}

/// A stem, a residual block, an inverted bottleneck and a classifier.
std::shared_ptr<const Model> small_network() {
  Sketch sketch;
  const ValueId stem = sketch.relu(convolve(sketch, sketch.input({1, 3, 32, 32}), 32, 3, 2));
  const ValueId branch = convolve(sketch, sketch.relu(convolve(sketch, stem, 32, 3)), 32, 3);
  ValueId x = sketch.max_pool(sketch.relu(sketch.combine(Sketch::Arithmetic::Add, branch, stem)));
  x = sketch.activate(convolve(sketch, x, 72, 1), {Activation::Kind::Silu});
  x = sketch.activate(convolve(sketch, x, 72, 5, 2, 72), {Activation::Kind::HardSwish});
  x = sketch.reshape(convolve(sketch, x, 20, 1), {1, 320});
  sketch.output(sketch.layer("dense", op::Dense{noise_weights(sketch, {50, 320}), noise(sketch, 50, 1)}, {x}));
  simplify(sketch.graph);
  return sketch.model();
}

void draw_input(std::span<float> input) {
  Sketch source(2);
  std::ranges::copy(noise(source, std::ssize(input), 1), input.begin());
}

std::vector<float> result_of(const std::shared_ptr<const Model>& model, const Recipe& recipe,
                             const EngineOptions& options) {
  Executor executor(Planner(model, options).plan(recipe));
  draw_input(executor.input());
  executor.run();
  return {executor.output().begin(), executor.output().end()};
}

/// FNV-1a, over words.
uint32_t checksum(const std::vector<float>& values) {
  uint32_t hash = 2166136261U;
  for (const float value : values) hash = (hash ^ std::bit_cast<uint32_t>(value)) * 16777619U;
  return hash;
}

struct Rung {
  const char* precision;
  float tolerance = 0;  ///< as a share of the largest output
};

void check_rung(const std::shared_ptr<const Model>& model, const Recipe& recipe, const Rung& rung) {
  const std::vector<float> expected = result_of(model, recipe, {.threads = 1, .plugin = "reference"});
  const std::set<float> distinct(expected.begin(), expected.end());
  if (distinct.size() < 10) refuse(rung.precision, ": the outputs are too alike to tell anything");
  const float allowed = rung.tolerance * std::max(-*distinct.begin(), *distinct.rbegin());
  const auto agree = [&](float left, float right) { return std::abs(left - right) <= allowed; };

  for (const Plugin& build : installed_plugins()) {
    if (build.name() != "cpu") continue;
    for (const int threads : {1, 3}) {
      const EngineOptions options{.threads = threads, .plugin = "cpu", .instruction_set = build.instruction_set()};
      if (!std::ranges::equal(result_of(model, recipe, options), expected, agree)) {
        refuse(rung.precision, ": ", build.label(), " on ", threads, " threads differs from the reference");
      }
    }
    std::cerr << rung.precision << ": " << build.label() << " agrees\n";
  }
  if (rung.tolerance == 0) std::cout << rung.precision << ' ' << std::hex << checksum(expected) << '\n';
}

void check_ladder() {
  const auto model = small_network();
  // The fast kernels add floats in an order of their own, which would make the ranges depend on the machine.
  Planner reference(model, {.threads = 1, .plugin = "reference"});
  Calibrator calibrator(reference);
  draw_input(calibrator.input());
  calibrator.observe();
  const auto calibration = calibrator.finish("noise");

  const Rung ladder[] = {{"fp32", 1e-4F}, {"bf16", 3e-2F}, {"fx16"}, {"int8"}, {"w4a6"}, {"w2a2"}, {"binary"}};
  for (const Rung& rung : ladder) {
    Recipe recipe = uniform_recipe(model->graph, parse_precision(rung.precision));
    recipe.calibration = calibration;
    check_rung(model, recipe, rung);
  }
}

}  // namespace
}  // namespace layerscope

int main() try { layerscope::check_ladder(); } catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
