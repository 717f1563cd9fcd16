#include <algorithm>
#include <cmath>
#include <iomanip>

#include "engine/arrays/permute.h"
#include "engine/execute/executor.h"
#include "engine/plan/planner.h"
#include "tests/models/model_folder.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class DescribedCellsTest : public QObject {
  Q_OBJECT

  using Function = float (*)(float);

  ModelFolder folder_;
  const Values steps_{0.9F, -0.4F, 1.7F};

  static float logistic(float x) { return 1 / (1 + std::exp(-x)); }
  static float squash(float x) { return std::tanh(x); }

  /// PyTorch's arrays for a layer "c" of one unit and one input.
  static Arrays one_unit(int64_t gates) {
    return {{"c.weight_ih_l0", noise({gates, 1}, 3)},
            {"c.weight_hh_l0", noise({gates, 1}, 4)},
            {"c.bias_ih_l0", noise({gates}, 5)},
            {"c.bias_hh_l0", noise({gates}, 6)}};
  }

  static float part(const Arrays& arrays, const std::string& side, int gate, float value) {
    return arrays.at("c.weight_" + side + "_l0").values[gate] * value +
           arrays.at("c.bias_" + side + "_l0").values[gate];
  }

  Values lstm_by_formula(Function gate, Function candidate, Function output) const {
    const Arrays arrays = one_unit(4);
    Values results;
    float hidden = 0;
    float cell = 0;
    for (const float x : steps_) {
      const auto sum = [&](int index) { return part(arrays, "ih", index, x) + part(arrays, "hh", index, hidden); };
      cell = gate(sum(1)) * cell + gate(sum(0)) * candidate(sum(2));
      hidden = results.emplace_back(gate(sum(3)) * output(cell));
    }
    return results;
  }

  Values through(const std::string& options, const Arrays& arrays, const Values& steps) {
    return run_model(folder_.network({1, 3, 1}, R"({"name": "c", )" + options + '}', arrays), {steps}).values;
  }

 private slots:
  void lstm_variants_follow_their_formulas() {
    QVERIFY(nearly_equal(through(R"("type": "lstm")", one_unit(4), steps_), lstm_by_formula(logistic, squash, squash)));
    QVERIFY(nearly_equal(through(R"("type": "lstm", "output_activation": "none")", one_unit(4), steps_),
                         lstm_by_formula(logistic, squash, [](float x) { return x; })));
    const Function to_unit = [](float x) { return std::clamp(x, -1.0F, 1.0F); };
    QVERIFY(nearly_equal(through(R"("type": "lstm", "clipped": true)", one_unit(4), steps_),
                         lstm_by_formula([](float x) { return std::clamp(x, 0.0F, 1.0F); }, to_unit, to_unit)));
  }

  void gru_resets_before_or_after_the_product() {
    const Arrays arrays = one_unit(3);
    for (const bool after : {true, false}) {
      float hidden = 0;
      for (const float x : steps_) {
        const auto gate = [&](int index) {
          return logistic(part(arrays, "ih", index, x) + part(arrays, "hh", index, hidden));
        };
        const float recalled =
            after ? gate(0) * part(arrays, "hh", 2, hidden) : part(arrays, "hh", 2, gate(0) * hidden);
        hidden = gate(1) * hidden + (1 - gate(1)) * std::tanh(part(arrays, "ih", 2, x) + recalled);
      }
      QVERIFY(nearly_equal(
          through(concatenate(R"("type": "gru", "steps": "last", "reset_after": )", after), arrays, steps_), {hidden}));
    }
  }

  void every_gate_order_gives_the_same_lstm() {
    const std::string usual = "ifgo";
    std::string order = "fgio";
    do {
      Arrays arrays = one_unit(4);
      for (auto& [name, tensor] : arrays) {
        const Values original = tensor.values;
        for (size_t gate = 0; gate < order.size(); ++gate) tensor.values[gate] = original[usual.find(order[gate])];
      }
      QVERIFY(
          nearly_equal(through(concatenate(R"("type": "lstm", "gate_order": )", std::quoted(order)), arrays, steps_),
                       lstm_by_formula(logistic, squash, squash)));
    } while (std::ranges::next_permutation(order).found);
    VERIFY_REFUSED(through(R"("type": "lstm", "gate_order": "iifo")", one_unit(4), steps_), "each of the letters");
  }

  void layouts_give_the_same_cell() {
    const Arrays plain{{"w", noise({3, 2, 5}, 2)}, {"r", noise({3, 2, 2}, 3)}};
    const auto result = [&](const std::string& layout, const std::vector<int>& order, const Shape& w, const Shape& r) {
      const Arrays arrays{{"w", {w, permuted(plain.at("w"), order).values}},
                          {"r", {r, permuted(plain.at("r"), order).values}}};
      const std::string layer = concatenate(R"({"type": "gru", "input_weight": "w", "hidden_weight": "r", "layout": )",
                                            std::quoted(layout), '}');
      return run_model(folder_.network({2, 3, 5}, layer, arrays), {noise({2, 3, 5}).values});
    };
    const Tensor expected = result("out_in", {0, 1, 2}, {6, 5}, {6, 2});
    QCOMPARE(expected.shape, (Shape{2, 3, 2}));
    QCOMPARE(result("in_out", {2, 0, 1}, {5, 6}, {2, 6}), expected);
    QCOMPARE(result("gate_in_out", {0, 2, 1}, {3, 5, 2}, {3, 2, 2}), expected);
  }

  void runs_in_either_direction_and_both() {
    const Arrays adder{{"one", {{1, 1}, {1}}}};
    const std::string rnn = R"("type": "rnn", "activation": "none", "input_weight": "one", "hidden_weight": "one",
                               "reverse_input_weight": "one", "reverse_hidden_weight": "one", )";
    QCOMPARE(through(rnn + R"("direction": "backward")", adder, {1, 2, 4}), (Values{7, 6, 4}));
    QCOMPARE(through(rnn + R"("direction": "both")", adder, {1, 2, 4}), (Values{1, 7, 3, 6, 7, 4}));
    QCOMPARE(through(rnn + R"("direction": "both", "steps": "last")", adder, {1, 2, 4}), (Values{7, 7}));
  }

  void a_carried_state_makes_frames_a_sequence() {
    Executor executor(
        Planner(folder_.network({1, 1}, R"({"type": "lstm", "name": "c", "carry": true})", one_unit(4))).plan());
    Values results;
    for (const float x : steps_) {
      executor.input()[0] = x;
      executor.run();
      results.push_back(executor.output()[0]);
    }
    QVERIFY(nearly_equal(results, lstm_by_formula(logistic, squash, squash)));
  }
};

LAYERSCOPE_TEST(DescribedCellsTest)

}  // namespace layerscope::testing

#include "described_cells_test.moc"
