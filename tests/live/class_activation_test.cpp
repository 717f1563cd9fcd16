#include "engine/live/class_activation.h"

#include <numeric>

#include "engine/execute/executor.h"
#include "engine/plan/planner.h"
#include "engine/workflow/samples.h"
#include "tests/live/models.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class ClassActivationTest : public QObject {
  Q_OBJECT

  /// Without biases, what the positions add to a score is all of it.
  static void check_that_maps_add_up(const std::shared_ptr<const Model>& model) {
    Executor executor(Planner(model, {.threads = 1}).plan({}, PlanPurpose::InspectTensors));
    fill_with_noise(DataType::Float32, executor.input(), 1);
    executor.run();
    const std::optional<ClassifierHead> head = classifier_head(model->graph);
    QVERIFY(head);
    QCOMPARE(head->maps_layer, 1);
    for (int index = 0; index < std::ssize(executor.output()); ++index) {
      const FeatureMaps map =
          class_activation_map(model->graph, *head, index, [&](ValueId value) { return executor.read(value); });
      QCOMPARE(map.values.size(), 12 * 12);
      QVERIFY(std::abs(std::reduce(map.values.begin(), map.values.end()) - executor.output()[index]) < 1e-4);
    }
  }

 private slots:
  void adds_up_to_the_score() { check_that_maps_add_up(small_classifier()); }

  void follows_a_hidden_layer() {
    auto model = std::make_shared<Model>(*small_classifier());
    Graph& graph = model->graph;
    const ValueId hidden = graph.add_layer("relu", "relu", op::Activate{Activation::relu()}, {graph.outputs[0].value});
    graph.outputs[0].value = graph.add_layer("last", "dense", op::Dense{seeded_weights({4, 7})}, {hidden});
    check_that_maps_add_up(model);
  }

  void finds_no_head_without_maps() { QVERIFY(!classifier_head(frame_counter()->graph)); }
};

LAYERSCOPE_TEST(ClassActivationTest)

}  // namespace layerscope::testing

#include "class_activation_test.moc"
