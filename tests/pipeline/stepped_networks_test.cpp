#include "engine/simulate/simulate.h"
#include "engine/simulate/target_file.h"
#include "engine/stepped/stepped.h"
#include "tests/pipeline/layer_examples.h"
#include "tests/pipeline/random_network.h"
#include "tests/pipeline/trial.h"
#include "tests/support/random_targets/random_targets.h"
#include "tests/support/suite.h"

namespace layerscope::pipeline {
namespace {

/// Runs the model on the engine, then steps it through a random target of each kind. Returns the first fault.
std::string stepping_fault(const std::shared_ptr<const Model>& model, const std::vector<std::string>& precisions,
                           unsigned seed) {
  Executor executor(Planner(model, {.threads = 1}).plan(Trial(model).recipe(precisions), PlanPurpose::InspectTensors));
  std::mt19937 generator(seed);
  for (float& value : executor.input()) value = std::uniform_real_distribution<float>(-2, 2)(generator);
  executor.run();

  const std::vector<LayerWork> layers = workloads_of(model->graph, executor.plan().recipe);
  for (const Target& target : testing::RandomTargets(seed).for_layers(layers)) {
    const SteppedRun run = step_through(simulate(layers, target), executor);
    if (!run.disagreement.empty()) return run.disagreement + " on " + to_json(target);
    for (size_t index = 0; index < layers.size(); ++index) {
      if (layers[index].work.multiplies() && run.layers[index].values == SteppedValues::NotComputed) {
        return layers[index].name + " moved no values";
      }
    }
  }
  return {};
}

}  // namespace

class SteppedNetworksTest : public QObject {
  Q_OBJECT

 private slots:
  void every_kind_of_layer_agrees() {
    unsigned seed = 0;
    for (const LayerExample& example : layer_examples()) {
      const auto model = described(example.input, R"({"type": "scale_shift", "name": "before"}, )" + example.layers);
      for (const char* precision : {"int8", "fp32"}) {
        const std::string fault = stepping_fault(model, {precision}, ++seed);
        QVERIFY2(fault.empty(), concatenate(example.name, " at ", precision, ": ", fault).c_str());
      }
    }
  }

  /// LAYERSCOPE_SEEDS asks for a longer search.
  void random_networks_agree() {
    for (int seed = 0; seed < std::max(60, qEnvironmentVariableIntValue("LAYERSCOPE_SEEDS")); ++seed) {
      RandomNetwork network(seed, seed % 4 == 3);
      std::vector<std::string> precisions(network.pick({1, 2, 3}));
      for (std::string& precision : precisions) {
        precision =
            network.pick({"int8", "int8", "int8:pow2", "fx16", "int16", "w4a8", "int4", "int2", "w1a4", "binary"});
      }
      const std::string fault = stepping_fault(network.model(), precisions, seed);
      QVERIFY2(fault.empty(), concatenate("seed ", seed, ": ", fault, network.text()).c_str());
    }
  }

  void integer_products_are_exact_and_wrong_taps_are_noticed() {
    const auto model = described({1, 3, 9, 9}, R"({"type": "conv", "name": "a", "kernel": 3, "outputs": 5})");
    Executor executor(Planner(model, {.threads = 1}).plan(Trial(model).recipe({"int8"}), PlanPurpose::InspectTensors));
    std::ranges::fill(executor.input(), 1.0F);
    executor.run();
    const Simulation simulation = simulate(executor.plan(), open_target("core-array:8"));
    QCOMPARE(step_through(simulation, executor).layers.at(0).values, SteppedValues::Exact);

    // Without a step between its taps, the machine reads other pixels than the engine did.
    std::vector<LayerWork> layers = workloads_of(simulation);
    layers[0].work.axes[2].dilation = 0;
    executor.input()[1] = -1;
    executor.run();
    const SteppedRun run = step_through(simulate(layers, open_target("systolic:4x4:os")), executor);
    QCOMPARE(run.layers.at(0).values, SteppedValues::Different);
    QVERIFY(QString::fromStdString(run.disagreement).contains("\"a\""));
  }
};

LAYERSCOPE_TEST(SteppedNetworksTest)

}  // namespace layerscope::pipeline

#include "stepped_networks_test.moc"
