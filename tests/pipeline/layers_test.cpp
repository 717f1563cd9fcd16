#include <algorithm>

#include "tests/pipeline/layer_examples.h"
#include "tests/pipeline/trial.h"
#include "tests/support/suite.h"

namespace layerscope::pipeline {
namespace {

struct Rung {
  const char* precision;
  double least_db;  ///< against fp32
  bool exact = true;
  bool emulated = false;
};

constexpr double kAnyResult = -100;

const std::vector<Rung> kLadder{{"fp32", 100, false},
                                {"bf16", 33, false},
                                {"fp16", 50, false},
                                {"int32", 100, false, true},
                                {"int17", 65, false, true},
                                {"int16", 55},
                                {"fx16", 55},
                                {"int11", 38},
                                {"int8", 22},
                                {"int8:pow2", 18},
                                {"w4a6", 8},
                                {"int3", kAnyResult},
                                {"int2", kAnyResult},
                                {"w1a8", kAnyResult},
                                {"binary", kAnyResult}};

/// Empty if there is none.
std::string fault_at(const Trial& trial, const Rung& rung, bool jumps) {
  const Recipe recipe = trial.recipe({rung.precision});
  const Results results = trial.run(recipe);
  const auto fault = [&](const auto&... words) {
    return concatenate(rung.precision, ": ", words..., steps_of(*results.plan), "\n");
  };
  if (!std::ranges::all_of(results.plan->steps, [](const Step& step) { return step.kernel.starts_with("cpu"); })) {
    return fault("a step is not on a cpu kernel");
  }
  if ((rung.exact || rung.emulated) && results.plan->layers.back().emulated != rung.emulated) {
    return fault("wrongly labelled");
  }
  const double db = closeness(results.values, trial.fp32());
  if (!(db >= (jumps ? kAnyResult : rung.least_db))) return fault(db, " dB from fp32");
  if (rung.exact && results.values != trial.run(recipe, {.threads = 1, .plugin = "reference"}).values) {
    return fault("differs from the reference");
  }
  return {};
}

}  // namespace

class LayersTest : public QObject {
  Q_OBJECT

 private slots:
  void runs_at_every_precision_data() {
    QTest::addColumn<int>("index");
    int index = 0;
    for (const LayerExample& example : examples_) QTest::newRow(example.name.c_str()) << index++;
  }

  void runs_at_every_precision() {
    QFETCH(int, index);
    std::string faults;
    QCOMPARE(testing::refusal_of([&] {
               const Trial trial(between_products(examples_[index]));
               for (const Rung& rung : kLadder) faults += fault_at(trial, rung, examples_[index].jumps);
             }),
             "");
    QVERIFY2(faults.empty(), faults.c_str());
  }

  void binary_networks_stay_on_packed_bits() {
    const Trial trial(described({1, 40, 6, 6}, R"(
      {"type": "conv", "name": "a", "outputs": 40, "kernel": 1, "format": "binary"},
      {"type": "conv", "name": "b", "outputs": 40, "kernel": 3, "padding": 1, "weight_format": "binary",
       "batch_norm": "norm", "format": "binary"},
      {"type": "xor", "with": "a", "format": "binary"}, {"type": "not", "format": "binary"},
      {"type": "and", "with": "b", "format": "binary"}, {"type": "or", "with": "a", "format": "binary"},
      {"type": "max_pool", "kernel": 2}, {"type": "conv", "outputs": 5, "kernel": 3, "weight_format": "binary"})"));
    const Results results = trial.run(Recipe());
    const auto count = [&](const char* kernel) {
      return std::ranges::count_if(results.plan->steps,
                                   [&](const Step& step) { return step.kernel.ends_with(kernel); });
    };
    const std::string steps = steps_of(*results.plan);
    QVERIFY2(count("popcount") == 2 && count("bit logic") == 8 && count("scale and shift") == 0, steps.c_str());
    QCOMPARE(results.values, trial.fp32());
  }

  void each_further_bit_helps() {
    const Trial trial(between_products(examples_.front()));
    double previous = kAnyResult;
    for (int bits = 2; bits <= 20; ++bits) {
      const double db = closeness(trial.run(trial.recipe({concatenate("int", bits)})).values, trial.fp32());
      // Emulated widths keep a spare bit of range.
      QVERIFY2(bits == 17 || db > previous + 2, concatenate(bits, " bits give ", db, " dB after ", previous).c_str());
      previous = db;
    }
  }

 private:
  const std::vector<LayerExample> examples_ = layer_examples();
};

LAYERSCOPE_TEST(LayersTest)

}  // namespace layerscope::pipeline

#include "layers_test.moc"
