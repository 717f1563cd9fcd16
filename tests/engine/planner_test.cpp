#include <numeric>

#include "engine/execute/calibrator.h"
#include "engine/plan/program.h"
#include "tests/support/sketch/sketch.h"
#include "tests/support/suite.h"

namespace layerscope {
namespace {

/// conv → conv_2 (1×1) → conv_3 (depthwise) → conv_4 → conv_5 → reshape.
std::shared_ptr<const Model> bottleneck_model() {
  testing::Sketch sketch;
  const ValueId wide = sketch.convolve(sketch.convolve(sketch.input({1, 8, 9, 9}), 8), 32, 1, 0);
  const op::Window window{{3, 3}, {1, 1}, {1, 1}, {1, 1}, {1, 1}};
  const ValueId filtered = sketch.layer(
      "conv", op::Convolution{.window = window, .weights = sketch.weights({32, 1, 3, 3}), .groups = 32}, {wide});
  sketch.output(sketch.reshape(sketch.convolve(sketch.convolve(filtered, 8, 1, 0), 4, 9, 0), {1, 4}));
  return sketch.model();
}

Recipe int8_recipe(const Model& model, Planner& planner) {
  Calibrator calibrator(planner);
  std::ranges::copy(testing::Sketch().numbers(std::ssize(calibrator.input())), calibrator.input().begin());
  calibrator.observe();
  Recipe recipe = uniform_recipe(model.graph, parse_precision("int8"));
  recipe.calibration = calibrator.finish("noise");
  return recipe;
}

const PreparedKernel* kernel_of(const Plan& plan, int layer) {
  return plan.program->calls[plan.layers[layer].step].kernel.get();
}

std::vector<float> result_of(std::shared_ptr<const Plan> plan) {
  Executor executor(std::move(plan));
  std::ranges::copy(testing::Sketch().numbers(std::ssize(executor.input())), executor.input().begin());
  executor.run();
  return {executor.output().begin(), executor.output().end()};
}

/// Branches that split and rejoin at random, so that lifetimes overlap in every way.
std::shared_ptr<const Model> tangled_model(uint32_t seed) {
  testing::Sketch sketch(seed);
  std::vector<ValueId> values{sketch.input({1, 4, 6, 6})};
  const auto any = [&] { return values[sketch.between(0, static_cast<int>(values.size()) - 1)]; };
  for (int layer = 0; layer < 25; ++layer) {
    const ValueId left = sketch.convolve(any(), sketch.between(1, 40), 1, 0);
    values.push_back(
        sketch.between(0, 1) == 0 ? left : sketch.layer("concat", op::Concat{1}, {left, sketch.convolve(any(), 3)}));
  }
  sketch.output(values.back());
  sketch.output(values[values.size() / 2]);
  return sketch.model();
}

}  // namespace

class PlannerTest : public QObject {
  Q_OBJECT

 private slots:
  void blocks_fuse_unless_each_layer_is_timed() {
    Planner planner(bottleneck_model());
    const auto fused = planner.plan();
    QCOMPARE(fused->steps[fused->layers[1].step].layers, (std::vector{1, 2}));
    const auto apart = planner.plan({}, PlanPurpose::TimeEachLayer);
    QVERIFY(std::ranges::all_of(apart->steps, [](const Step& step) { return step.layers.size() <= 1; }));
    const auto macs = [](const Plan& plan) {
      return std::accumulate(plan.steps.begin(), plan.steps.end(), int64_t{0},
                             [](int64_t sum, const Step& step) { return sum + step.macs; });
    };
    QCOMPARE(macs(*fused), macs(*apart));
  }

  void a_reshape_costs_nothing_and_a_conversion_is_a_row() {
    const auto model = bottleneck_model();
    Planner planner(model);
    const auto plan = planner.plan(int8_recipe(*model, planner));
    QCOMPARE(plan->layers.back().step, -1);
    QVERIFY(plan->steps[0].layers.empty());
    QCOMPARE(plan->steps[0].precision, "fp32 → int8");
  }

  void a_change_repacks_only_what_it_touches() {
    const auto model = bottleneck_model();
    Planner planner(model);
    Recipe recipe = int8_recipe(*model, planner);
    const auto before = planner.plan(recipe);
    recipe.layers["conv_5"] = parse_precision("w4a8");
    const auto after = planner.plan(recipe);
    QVERIFY(kernel_of(*before, 0) == kernel_of(*after, 0));
    QVERIFY(kernel_of(*before, 1) == kernel_of(*after, 1));
    QVERIFY(kernel_of(*before, 4) != kernel_of(*after, 4));
    QVERIFY(after->layers[4].weight_bytes < before->layers[4].weight_bytes * 6 / 10);
  }

  void buffers_in_use_together_never_overlap() {
    for (uint32_t seed = 1; seed <= 10; ++seed) {
      const auto plan = Planner(tangled_model(seed)).plan();
      const std::vector<Buffer>& buffers = plan->program->buffers;
      int64_t total = 0;
      for (const Buffer& one : buffers) {
        total += one.bytes;
        QVERIFY(one.offset % LS_ALIGNMENT == 0 && one.offset + one.bytes <= plan->arena_bytes);
        for (const Buffer& other : std::span(buffers.data(), &one)) {
          const bool together = one.first_call <= other.last_call && other.first_call <= one.last_call;
          QVERIFY(!together || one.offset + one.bytes <= other.offset || other.offset + other.bytes <= one.offset);
        }
      }
      QVERIFY(plan->arena_bytes < total);
    }
  }

  void an_executor_times_every_step_and_keeps_its_input() {
    Executor executor(Planner(bottleneck_model(), {.threads = 2}).plan());
    std::ranges::copy(testing::Sketch().numbers(std::ssize(executor.input())), executor.input().begin());
    executor.run();
    const std::vector<float> first(executor.output().begin(), executor.output().end());
    executor.run();
    QVERIFY(std::ranges::equal(first, executor.output()));
    QCOMPARE(executor.step_ms().size(), executor.plan().steps.size());
    VERIFY_REFUSED(executor.read(executor.plan().model->graph.layers[0].outputs[0]), "does not keep");
  }

  void work_spans_cover_every_step_and_never_overlap_on_a_thread() {
    for (const int threads : {1, 3}) {
      Executor executor(Planner(bottleneck_model(), {.threads = threads}).plan());
      executor.run();
      executor.run();
      std::vector<double> free_since_ms(threads);
      std::vector<bool> ran(executor.plan().steps.size());
      for (const WorkSpan& span : executor.work_spans()) {
        QVERIFY(span.start_ms >= free_since_ms.at(span.thread) && span.end_ms >= span.start_ms);
        free_since_ms[span.thread] = span.end_ms;
        ran.at(span.step) = true;
      }
      QCOMPARE(std::ranges::count(ran, false), 0);
      QVERIFY(std::ranges::max(free_since_ms) <= executor.run_ms() + 1e-6);
    }
  }

  void a_pinned_layer_runs_alone_on_its_kernel_with_the_same_bits() {
    const auto model = bottleneck_model();
    Planner planner(model);
    Recipe recipe = int8_recipe(*model, planner);
    const auto free = planner.plan(recipe);
    recipe.kernels["conv_3"] = {"reference"};
    const auto pinned = planner.plan(recipe);
    const Step& step = pinned->steps[pinned->layers[2].step];
    QVERIFY(step.kernel.starts_with("reference"));
    QCOMPARE(step.layers, std::vector{2});
    QCOMPARE(pinned->layers[2].unmet_pin, "");
    QVERIFY(kernel_of(*free, 0) == kernel_of(*pinned, 0));
    QCOMPARE(result_of(pinned), result_of(free));
  }

  void a_pin_that_cannot_be_honoured_changes_nothing_and_says_why() {
    const auto model = bottleneck_model();
    Planner planner(model);
    Recipe recipe = int8_recipe(*model, planner);
    const auto free = planner.plan(recipe);
    for (const KernelPin& pin : {KernelPin{"quantum"}, {"cpu/mmx"}, {"reference", 1}}) {
      recipe.kernels["conv_2"] = pin;
      const auto pinned = planner.plan(recipe);
      QVERIFY(pinned->layers[1].unmet_pin.find(pin.plugin) != std::string::npos);
      QVERIFY(kernel_of(*free, 1) == kernel_of(*pinned, 1));
      QCOMPARE(result_of(pinned), result_of(free));
    }
  }

  void every_kernel_that_could_run_a_layer_is_listed_once() {
    const auto model = bottleneck_model();
    Planner planner(model);
    const Recipe recipe = int8_recipe(*model, planner);
    const std::vector<KernelOption> options = planner.kernel_options(recipe, 0);
    QCOMPARE(to_string(options.at(0).pin), "cpu");
    QCOMPARE(std::ranges::count(options, KernelPin{"reference"}, &KernelOption::pin), 1);
    for (const KernelOption& option : options) {
      QCOMPARE(std::ranges::count(options, option.kernel, &KernelOption::kernel), 1);
      QCOMPARE(result_of(option.plan), result_of(options[0].plan));
    }
    QVERIFY(planner.kernel_options(recipe, 5).empty());
  }

  void wrong_options_are_refused_with_the_choices() {
    VERIFY_REFUSED(Planner(bottleneck_model(), {.plugin = "quantum"}), "reference");
    VERIFY_REFUSED(Planner(bottleneck_model(), {.instruction_set = "mmx"}), "mmx");
    VERIFY_REFUSED(Planner(bottleneck_model(), {.threads = -1}), "threads");
  }
};

LAYERSCOPE_TEST(PlannerTest)

}  // namespace layerscope

#include "planner_test.moc"
