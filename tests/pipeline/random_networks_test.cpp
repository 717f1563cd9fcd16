#include <algorithm>

#include "tests/pipeline/random_network.h"
#include "tests/pipeline/trial.h"
#include "tests/support/suite.h"

namespace layerscope::pipeline {
namespace {

constexpr int kDefaultSeeds = 100;

/// Returns its fault; empty if there is none.
using Property = std::string (*)(RandomNetwork& network, std::vector<std::string>& precisions);

/// LAYERSCOPE_SEED gives the first seed, and LAYERSCOPE_SEEDS how many to try: one, if only the first is given.
int count_failures(Property property, bool quantised = false) {
  const int first = qEnvironmentVariableIntValue("LAYERSCOPE_SEED");
  int count = qEnvironmentVariableIntValue("LAYERSCOPE_SEEDS");
  if (count == 0) count = qEnvironmentVariableIsSet("LAYERSCOPE_SEED") ? 1 : kDefaultSeeds;
  int failures = 0;
  for (int seed = first; seed < first + count; ++seed) {
    RandomNetwork network(seed, quantised);
    std::vector<std::string> precisions;
    std::string fault;
    const QString refusal = testing::refusal_of([&] { fault = property(network, precisions); });
    fault += refusal.toStdString();
    if (fault.empty()) continue;
    for (const std::string& precision : precisions) fault += " " + precision;
    qWarning("LAYERSCOPE_SEED=%d: %s\n%s", seed, fault.c_str(), network.text().c_str());
    ++failures;
  }
  return failures;
}

std::vector<std::string> mixture(RandomNetwork& network, std::initializer_list<const char*> choices) {
  std::vector<std::string> precisions(network.pick({1, 2, 3, 7}));
  for (std::string& precision : precisions) precision = network.pick(choices);
  return precisions;
}

std::string difference_from_reference(const Trial& trial, const Recipe& recipe) {
  const Results expected = trial.run(recipe, {.threads = 1, .plugin = "reference"}, PlanPurpose::InspectTensors);
  for (const auto& [threads, purpose] :
       {std::pair(1, PlanPurpose::Speed), std::pair(2, PlanPurpose::Speed), std::pair(1, PlanPurpose::TimeEachLayer)}) {
    const Results results = trial.run(recipe, {.threads = threads}, purpose);
    if (results.values != expected.values) {
      return concatenate(closeness(results.values, expected.values), " dB from the reference on ", threads, " threads",
                         steps_of(*results.plan), "\n");
    }
  }
  return {};
}

std::string integer_results_are_identical(RandomNetwork& network, std::vector<std::string>& precisions) {
  precisions = mixture(network, {"int8", "int8", "int8", "int8:pow2", "fx16", "int16", "int12", "w4a8", "w4a6", "w8a7",
                                 "int4", "int4:pow2", "int2", "w1a4", "w8a1", "binary"});
  const Trial trial(network.model());
  return difference_from_reference(trial, trial.recipe(precisions));
}

/// As the file has it, then with another precision for some layers.
std::string given_formats_are_identical(RandomNetwork& network, std::vector<std::string>& precisions) {
  precisions = mixture(network, {"int8", "int8:pow2", "w4a6", "binary"});
  const Trial trial(network.model());
  Recipe recipe = trial.recipe(precisions);
  std::erase_if(recipe.layers, [&](const auto& /*entry*/) { return network.between(0, 1) == 0; });
  return difference_from_reference(trial, {}) + difference_from_reference(trial, recipe);
}

/// In fp32, the layers multiply the real numbers that the codes stand for, and round to the same formats.
std::string given_formats_match_floats(RandomNetwork& network, std::vector<std::string>& /*precisions*/) {
  const Trial trial(network.model());
  const Results results = trial.run(trial.recipe({"fp32"}));
  const double db = closeness(results.values, trial.fp32());
  return db >= 60 ? "" : concatenate(db, " dB from fp32", steps_of(*trial.run(Recipe()).plan), "\n");
}

std::string wide_results_are_close_to_fp32(RandomNetwork& network, std::vector<std::string>& precisions) {
  constexpr double kLeastDb = 30;
  precisions = mixture(network, {"fp32", "fp16", "fx16", "int16", "int14", "int24", "int16/fp32", "fp16/int15"});
  const Trial trial(network.model());
  const Results results = trial.run(trial.recipe(precisions), {.threads = network.pick({1, 1, 2})});
  const double db = closeness(results.values, trial.fp32());
  return db >= kLeastDb ? "" : concatenate(db, " dB from fp32", steps_of(*results.plan), "\n");
}

/// A planner that has made other plans must not hand out what it packed for those.
std::string replanning_equals_planning(RandomNetwork& network, std::vector<std::string>& precisions) {
  const Trial trial(network.model());
  Planner planner(network.model(), {.threads = 1});
  precisions = mixture(network, {"fp32", "bf16", "int8", "int8", "fx16", "w4a6"});
  Recipe recipe = trial.recipe(precisions);
  planner.plan(recipe);
  for (auto& [name, precision] : recipe.layers) {
    if (network.between(0, 2) == 0) precision = parse_precision(network.pick({"fp32", "int8", "int5"}));
  }
  return trial.run(planner.plan(recipe)).values == trial.run(recipe).values ? "" : "a fresh plan gives other results";
}

}  // namespace

class RandomNetworksTest : public QObject {
  Q_OBJECT

 private slots:
  void integers_are_identical() { QCOMPARE(count_failures(integer_results_are_identical), 0); }
  void quantised_files_match_floats() { QCOMPARE(count_failures(given_formats_match_floats, true), 0); }
  void quantised_files_are_identical() { QCOMPARE(count_failures(given_formats_are_identical, true), 0); }
  void wide_formats_are_close() { QCOMPARE(count_failures(wide_results_are_close_to_fp32), 0); }
  void replanning_changes_nothing() { QCOMPARE(count_failures(replanning_equals_planning), 0); }
};

LAYERSCOPE_TEST(RandomNetworksTest)

}  // namespace layerscope::pipeline

#include "random_networks_test.moc"
