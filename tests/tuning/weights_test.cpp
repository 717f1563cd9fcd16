#include <layerscope/weights.h>

#include <array>
#include <cmath>

#include "engine/fit/fit_recipe.h"
#include "engine/plan/program.h"
#include "engine/quantize/weight_rounding.h"
#include "tests/support/suite.h"
#include "tests/tuning/subject.h"

namespace layerscope::testing {

class WeightsTest : public QObject {
  Q_OBJECT

  static std::vector<int32_t> row_of(const ls_weights& weights, int64_t row) {
    std::vector<int32_t> codes(weights.columns);
    kit::unpack_row(weights, row, codes.data());
    return codes;
  }

  static const ls_weights& planned_weights(const Plan& plan, int layer) {
    return plan.program->calls[plan.layers[layer].step].nodes[0].operation->layer.as.convolution.product.weights;
  }

  static int largest_after_transform(const int32_t* kernel) {
    constexpr std::array<std::array<int, 3>, 4> kRows{{{1, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 1}}};
    int largest = 0;
    for (const auto& left : kRows) {
      for (const auto& right : kRows) {
        int sum = 0;
        for (int tap = 0; tap < 9; ++tap) sum += left[tap / 3] * kernel[tap] * right[tap % 3];
        largest = std::max(largest, std::abs(sum));
      }
    }
    return largest;
  }

 private slots:
  void every_width_packs_the_nearest_codes() {
    for (int bits = 2; bits <= 16; ++bits) {
      const Tensor weights = normal_tensor({5, 3 + bits}, bits);
      const PackedWeights packed = round_weights(weights, 1, {bits});
      const auto limit = static_cast<float>((1 << (bits - 1)) - 1);
      for (int64_t row = 0; row < 5; ++row) {
        const std::vector<int32_t> codes = row_of({LS_WEIGHTS_INTEGER, bits, 5, 3 + bits, packed.codes.data()}, row);
        for (size_t column = 0; column < codes.size(); ++column) {
          const float steps =
              std::clamp(weights.values[row * codes.size() + column] / packed.scales[row], -limit, limit);
          QVERIFY(std::abs(steps - static_cast<float>(codes[column])) <= 0.505F);
        }
      }
    }
  }

  void the_bias_takes_back_the_mean_error() {
    const std::vector means{10.0F, 4.0F};
    const PackedWeights packed = round_weights({{1, 2}, {1.25F, 2.5F}}, 1, {.bits = 8, .fraction_bits = 0}, means);
    QCOMPARE(packed.mean_errors[0], 0.25F * 10 + 0.5F * 4);
  }

  void winograd_weights_fill_a_byte_and_no_more() {
    const Subject subject;
    const Recipe nearest = subject.at("w8a6:winograd").recipe;
    for (const Recipe& recipe : {nearest, fit_recipe(subject.model, nearest)}) {
      const auto plan = Planner(subject.model).plan(recipe, PlanPurpose::TimeEachLayer);
      for (int row = 0; row < Subject::kChannels; ++row) {
        const std::vector<int32_t> codes = row_of(planned_weights(*plan, subject.index_of("second")), row);
        int largest = 0;
        for (size_t first = 0; first < codes.size(); first += 9)
          largest = std::max(largest, largest_after_transform(&codes[first]));
        QVERIFY2(largest <= 127 && largest > 110, qPrintable(QString::number(largest)));
      }
    }
  }

  void fx16_leaves_the_headroom_that_its_sums_need() {
    const Subject subject;
    const int layer = subject.index_of("second");
    const auto largest_sum = [&](const Plan& plan) {
      int64_t largest = 0;
      for (int row = 0; row < Subject::kChannels; ++row) {
        int64_t sum = 0;
        for (const int32_t code : row_of(planned_weights(plan, layer), row)) sum += std::abs(code);
        largest = std::max(largest, sum * -plan.layers[layer].input_format.lowest);
      }
      return largest;
    };
    Planner planner(subject.model);
    Recipe recipe = subject.at("fx16").recipe;
    const auto plan = planner.plan(recipe, PlanPurpose::TimeEachLayer);
    QVERIFY(largest_sum(*plan) <= INT32_MAX / 4);
    QVERIFY(largest_sum(*plan) > INT32_MAX / 16);
    QCOMPARE(plan->layers[layer].input_format.bits, 16 - plan->layers[layer].precision.headroom.value_or(0));
    QVERIFY(subject.sqnr_db(recipe) > 45);

    const Recipe full = subject.at("fx16:headroom=0").recipe;
    QVERIFY(largest_sum(*planner.plan(full, PlanPurpose::TimeEachLayer)) > INT32_MAX);
    QVERIFY(subject.sqnr_db(full) > subject.sqnr_db(recipe));
  }

  void a_dead_filter_keeps_its_large_bias() {
    Subject subject;
    subject.edit("second", [](auto& weights, size_t row, auto& bias) {
      std::fill_n(weights.begin(), row, 1e-9F);
      bias[0] = 5;
    });
    const Recipe nearest = subject.at("int8").recipe;
    QVERIFY(subject.sqnr_db(nearest) > 28);
    QVERIFY(subject.sqnr_db(fit_recipe(subject.model, nearest)) > 28);
  }
};

LAYERSCOPE_TEST(WeightsTest)

}  // namespace layerscope::testing

#include "weights_test.moc"
