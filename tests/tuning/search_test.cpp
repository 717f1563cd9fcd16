#include <random>

#include "engine/tune/compare.h"
#include "engine/tune/trade_offs.h"
#include "engine/tune/tune.h"
#include "tests/support/suite.h"
#include "tests/tuning/subject.h"

namespace layerscope::testing {

class SearchTest : public QObject {
  Q_OBJECT

  static FrontPoint best(const Subject& subject, const TuneOptions& options, const Recipe& start = {}) {
    const TuneResult result = tune({subject.model, start}, subject.samples(48), options, {.threads = 1});
    return result.front[result.chosen];
  }

  static TuneOptions smallest_at(double sqnr_db) {
    return {.min_sqnr_db = sqnr_db, .objective = {Objective::Kind::Size}};
  }

 private slots:
  void no_mix_beats_a_point_of_the_front() {
    std::mt19937 random(5);
    std::uniform_real_distribution<double> amount(1, 10);
    for (int trial = 0; trial < 100; ++trial) {
      std::vector parts(3, std::vector<TradeOption>(4));
      for (auto& part : parts) std::ranges::generate(part, [&] { return TradeOption{amount(random), amount(random)}; });
      const auto total = [&](size_t a, size_t b, size_t c) {
        return TradeOption{parts[0][a].cost + parts[1][b].cost + parts[2][c].cost,
                           parts[0][a].noise + parts[1][b].noise + parts[2][c].noise};
      };
      const TradeOffs trade_offs(parts, 0);
      for (const Mix& mix : trade_offs.front({8, 12, 16, 20, 30})) {
        QCOMPARE(mix.cost, total(mix.choices[0], mix.choices[1], mix.choices[2]).cost);
        for (size_t other = 0; other < 64; ++other) {
          const TradeOption rival = total(other % 4, other / 4 % 4, other / 16);
          QVERIFY(rival.cost > mix.cost - 1e-9 || rival.noise > mix.noise - 1e-9);
        }
      }
      const double limit = trade_offs.quietest().noise + amount(random);
      QVERIFY(trade_offs.cheapest_within(limit).noise <= limit);
    }
  }

  void spends_the_budget_and_keeps_it_on_other_samples() {
    const Subject subject(false);
    double previous = 0;
    for (const double budget : {15.0, 25.0, 45.0}) {
      const FrontPoint point = best(subject, smallest_at(budget));
      QVERIFY(point.confirmed && point.divergence.sqnr_db() >= budget);
      QVERIFY(subject.sqnr_db(point.recipe) > budget - 2);
      QVERIFY(point.cost > previous);
      previous = point.cost;
    }
  }

  void a_larger_drop_buys_a_smaller_model() {
    const Subject subject;
    const auto at = [&](double drop) {
      return best(subject, {.max_drop = drop, .objective = {Objective::Kind::Size}});
    };
    const FrontPoint loose = at(10);
    QVERIFY(loose.drop <= 10);
    QVERIFY(loose.cost < at(0.2).cost);
    QCOMPARE(at(0).divergence.noise, 0.0);
  }

  void keeps_to_pins_formats_and_memory() {
    const Subject subject;
    TuneOptions options = smallest_at(10);
    options.precisions = {parse_precision("int8"), parse_precision("fp16")};
    const Recipe pinned =
        best(subject, options, {.layers = {{"second", parse_precision("bf16")}}, .pinned = {"second"}}).recipe;
    for (const auto& [name, precision] : pinned.layers)
      QCOMPARE(to_string(precision), name == "second" ? "bf16" : "int8");

    options = smallest_at(10);
    options.most_activation_bytes = best(subject, options).activation_bytes;
    QVERIFY(best(subject, options).activation_bytes <= options.most_activation_bytes);
    options.min_sqnr_db = 100;
    VERIFY_REFUSED(best(subject, options), "No recipe");
    options.most_activation_bytes = 100;
    VERIFY_REFUSED(best(subject, options), "within 100 B");
  }

  void saves_cycles_on_a_target() {
    const Subject subject;
    const TuneResult result = tune({subject.model}, subject.samples(12),
                                   {.min_sqnr_db = 20, .objective = parse_objective("core-array:4")}, {});
    QVERIFY(result.front[result.chosen].cost < result.file_cost);
  }

  void refuses_what_it_cannot_judge_and_can_be_cancelled() {
    const Subject subject(false);
    VERIFY_REFUSED(best(subject, {.max_drop = 1}), "no classifier");
    VERIFY_REFUSED(best(subject, {}), "needs a budget");
    VERIFY_REFUSED(tune({subject.model}, subject.samples(3), smallest_at(20), {}), "at least 4");
    const Progress cancel = [](std::string_view activity, int64_t, int64_t) {
      if (activity == "Fitting weights") throw Cancelled();
    };
    VERIFY_REFUSED(tune({subject.model}, subject.samples(8), smallest_at(20), {}, cancel), "Cancelled");
  }

  void compares_layer_by_layer() {
    const Subject subject;
    const std::vector sides = compare(subject.model, {subject.at("int8").recipe, subject.at("int4").recipe},
                                      subject.samples(6, 9).samples, {});
    const int layer = subject.index_of("second");
    QCOMPARE(sides[0].layers[layer].weight_bytes - sides[1].layers[layer].weight_bytes, 16 * 16 * 9 / 2);
    QVERIFY(sides[0].layers[layer].sqnr_db > sides[1].layers[layer].sqnr_db + 10);
    QVERIFY(sides[0].divergence.noise < sides[1].divergence.noise);
  }
};

LAYERSCOPE_TEST(SearchTest)

}  // namespace layerscope::testing

#include "search_test.moc"
