#include <algorithm>
#include <cmath>

#include "engine/execute/executor.h"
#include "engine/plan/device_record.h"
#include "tests/pipeline/random_network.h"
#include "tests/pipeline/trial.h"
#include "tests/support/suite.h"

namespace layerscope::pipeline {
namespace {

const EngineOptions kOnDevice{.threads = 1, .plugin = "opencl"};

std::shared_ptr<const Model> mobile_block() {
  return described({1, 3, 20, 20}, R"(
      {"type": "conv", "name": "stem", "outputs": 16, "kernel": 3, "padding": 1, "activation": "relu"},
      {"type": "max_pool", "name": "pool", "kernel": 2},
      {"type": "conv", "name": "expand", "outputs": 48, "kernel": 1, "activation": "hard_swish"},
      {"type": "conv", "name": "filter", "groups": "depthwise", "kernel": 3, "padding": 1, "activation": "relu"},
      {"type": "conv", "name": "project", "outputs": 16, "kernel": 1},
      {"type": "add", "with": "pool"},
      {"type": "global_average_pool", "name": "mean"},
      {"type": "dense", "name": "scores", "outputs": 10})");
}

std::vector<std::string> transfers_of(const Plan& plan) {
  std::vector<std::string> names;
  for (const Step& step : plan.steps) {
    if (step.kernel.ends_with("load")) names.push_back(step.name);
  }
  return names;
}

}  // namespace

class DeviceTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() {
    if (installed_devices().empty()) QSKIP("No OpenCL driver is installed");
  }

  void a_network_stays_on_the_device() {
    const Trial trial(mobile_block());
    for (const std::string precision : {"fp32", "int8", "binary"}) {
      const Recipe recipe = trial.recipe({precision});
      const Results results = trial.run(recipe, kOnDevice);
      QCOMPARE(transfers_of(*results.plan).size(), 2);
      for (const Step& step : results.plan->steps) QVERIFY2(step.kernel.starts_with("opencl/0"), step.kernel.c_str());
      QCOMPARE(results.plan->device, installed_devices()[0].name);
      QVERIFY(closeness(results.values, trial.run(recipe).values) >= (precision == "fp32" ? 100 : INFINITY));
    }
  }

  void only_pinned_layers_move() {
    const Trial trial(mobile_block());
    Recipe recipe = trial.recipe({"int8"});
    recipe.layers["filter"] = parse_precision("w4a6");
    const Results expected = trial.run(recipe);
    QCOMPARE(expected.plan->device, "");
    const std::vector<std::string> there_and_back{"upload for expand", "download for project"};
    recipe.kernels = {{"expand", {"opencl"}}, {"filter", {"opencl/0"}}};
    const Results pinned = trial.run(recipe);
    QCOMPARE(transfers_of(*pinned.plan), there_and_back);
    QCOMPARE(pinned.values, expected.values);

    recipe.kernels = {{"expand", {"cpu"}}};
    const Results opposite = trial.run(recipe, kOnDevice);
    QCOMPARE(transfers_of(*opposite.plan).size(), 4);
    QCOMPARE(opposite.values, expected.values);
  }

  void every_step_is_timed_and_every_tensor_can_be_read() {
    const auto model = mobile_block();
    const Recipe recipe = Trial(model).recipe({"int8"});
    Executor device(Planner(model, kOnDevice).plan(recipe, PlanPurpose::InspectTensors));
    Executor host(Planner(model).plan(recipe, PlanPurpose::InspectTensors));
    for (Executor* executor : {&device, &host}) {
      for (size_t index = 0; index < executor->input().size(); ++index) executor->input()[index] = std::sin(index);
    }
    host.run();
    for (int layer = 0; layer < std::ssize(model->graph.layers); ++layer) {
      device.run_through(layer);
      const ValueId output = model->graph.layers[layer].outputs[0];
      QVERIFY(device.read(output) == host.read(output));
    }
    device.run();
    QCOMPARE(device.step_ms().size(), device.plan().steps.size());
    for (const PlannedLayer& layer : device.plan().layers) QVERIFY(layer.step < 0 || device.step_ms()[layer.step] > 0);
  }

  void a_device_is_the_default_only_where_it_was_measured_faster() {
    const auto model = mobile_block();
    const Recipe other = Trial(model).recipe({"int8"});
    const auto uses_device = [&](const Recipe& recipe, const EngineOptions& options, PlanPurpose purpose = {}) {
      return !Planner(model, options).plan(recipe, purpose)->device.empty();
    };
    // No other test plans for this many threads, and they share the folder of records.
    const EngineOptions measured{.threads = 11};
    Device device = installed_devices()[0];
    record_device(model->graph, {}, measured.threads, &device);
    QVERIFY(uses_device({}, measured));
    QVERIFY(!uses_device({}, measured, PlanPurpose::InspectTensors));
    QVERIFY(!uses_device({}, {measured.threads, "cpu"}));
    QVERIFY(!uses_device({}, {.threads = 2}));
    QVERIFY(!uses_device(other, measured));
    record_device(model->graph, {}, measured.threads, nullptr);
    QVERIFY(!uses_device({}, measured));
    device.driver += " before an update";
    record_device(model->graph, {}, measured.threads, &device);
    QVERIFY(!uses_device({}, measured));
  }

  /// Wholly on the device, and with layers on either side at random.
  void random_networks_give_the_same_integers() {
    for (int seed = 0; seed < std::max(qEnvironmentVariableIntValue("LAYERSCOPE_SEEDS"), 40); ++seed) {
      RandomNetwork network(seed, false);
      const Trial trial(network.model());
      Recipe recipe = trial.recipe({network.pick({"int8", "fx16", "w4a6", "binary"}), "int8"});
      const std::vector<float> expected = trial.run(recipe).values;
      const Results whole = trial.run(recipe, kOnDevice);
      QVERIFY2(whole.values == expected, (network.text() + steps_of(*whole.plan)).c_str());
      for (const Layer& layer : trial.graph().layers) {
        if (network.between(0, 1) == 0) recipe.kernels[layer.name] = {"opencl"};
      }
      const Results mixed = trial.run(recipe, {.threads = 2});
      QVERIFY2(mixed.values == expected, (network.text() + steps_of(*mixed.plan)).c_str());
    }
  }
};

LAYERSCOPE_TEST(DeviceTest)

}  // namespace layerscope::pipeline

#include "device_test.moc"
