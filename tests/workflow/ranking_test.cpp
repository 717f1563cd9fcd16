#include "engine/workflow/ranking.h"

#include <cmath>
#include <numeric>
#include <random>

#include "tests/support/suite.h"

namespace layerscope::testing {

class RankingTest : public QObject {
  Q_OBJECT

  /// Its input passes through the operations to its output.
  static Model model_of(const Shape& input, const std::vector<Operation>& operations) {
    Model model;
    ValueId value = model.graph.add_input("x", input);
    for (const Operation& operation : operations) value = model.graph.add_layer("layer", "", operation, {value});
    model.graph.outputs.push_back({"y", value});
    return model;
  }

 private slots:
  void a_classifier_has_one_vector_for_each_sample() {
    QCOMPARE(class_count(model_of({1, 10}, {})), 10);
    QCOMPARE(class_count(model_of({1, 10}, {op::Reshape{{10}}})), 10);
    QCOMPARE(class_count(model_of({4, 10}, {op::Reshape{{4, 10, 1, 1}}})), 10);
    QCOMPARE(class_count(model_of({1, 10}, {op::Reshape{{1, 2, 5}}})), 0);
    QCOMPARE(class_count(model_of({4, 1}, {})), 0);
    QVERIFY(top_classes(model_of({1, 2, 2}, {}), std::array{1.F, 2.F, 3.F, 4.F}).empty());
  }

  void softmax_is_applied_exactly_once() {
    const auto best_score = [](const std::vector<Operation>& operations, float first, float second) {
      return top_classes(model_of({1, 2}, operations), std::array{first, second})[0].score;
    };
    QCOMPARE(best_score({}, 1000, 1000), 0.5F);
    QCOMPARE(best_score({op::Softmax{}, op::Reshape{{2}}}, 0.25F, 0.75F), 0.75F);
    QCOMPARE(best_score({op::Softmax{.logarithm = true}}, std::log(0.25F), std::log(0.75F)), 0.75F);
    QCOMPARE(best_score({op::Activate{{Activation::Kind::Sigmoid}}}, 0.9F, 0.8F), 0.9F);
  }

  void ties_go_to_the_first_and_nan_comes_last() {
    Model model = model_of({2, 3}, {op::Softmax{}});
    model.labels = {"a", "b", "c"};
    const auto top = top_classes(model, std::array<float, 6>{1, 0, 0, NAN, 0.5F, 0.5F}, 5, 1);
    QCOMPARE(top.size(), 3);
    QCOMPARE(top[0].label + top[1].label + top[2].label, "bca");
  }

  void any_scores_give_falling_probabilities() {
    std::mt19937 generator(1);
    for (int classes = 2; classes < 60; ++classes) {
      std::vector<float> scores(classes);
      for (float& score : scores) score = std::normal_distribution<float>(0, classes)(generator);
      const auto top = top_classes(model_of({1, classes}, {}), scores, classes);
      QVERIFY(
          std::ranges::is_sorted(top, std::greater(), [&](const ClassScore& entry) { return scores[entry.index]; }));
      const auto add = [](double sum, const ClassScore& entry) { return sum + entry.score; };
      QVERIFY(std::abs(std::accumulate(top.begin(), top.end(), 0.0, add) - 1) < 1e-5);
    }
  }
};

LAYERSCOPE_TEST(RankingTest)

}  // namespace layerscope::testing

#include "ranking_test.moc"
