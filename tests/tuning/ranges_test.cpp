#include <cmath>

#include "engine/execute/channel_accumulator.h"
#include "engine/execute/sample_keeper.h"
#include "engine/quantize/edge_formats.h"
#include "tests/support/sketch/sketch.h"
#include "tests/support/suite.h"
#include "tests/tuning/subject.h"

namespace layerscope::testing {

class RangesTest : public QObject {
  Q_OBJECT

  static ChannelStatistics one_channel(const std::vector<float>& values) {
    ChannelAccumulator accumulator(1, 1);
    accumulator.add(values);
    return accumulator.statistics();
  }

  static Format output_format(const Subject& subject, const Recipe& recipe, const char* layer) {
    return assign_formats(subject.model->graph, recipe)
        .stored[subject.model->graph.layers[subject.index_of(layer)].outputs[0]];
  }

 private slots:
  void statistics_follow_the_channels_in_either_layout() {
    ChannelAccumulator interleaved(2, 1);
    ChannelAccumulator planar(2, 2);
    interleaved.add(std::vector{1.0F, -4.0F, 3.0F, NAN});
    interleaved.add(std::vector{2.0F, -2.0F, 2.0F, -2.0F});
    planar.add(std::vector{1.0F, 3.0F, -4.0F, INFINITY});
    planar.add(std::vector{2.0F, 2.0F, -2.0F, -2.0F});
    const ChannelStatistics seen = interleaved.statistics();
    QVERIFY(seen == planar.statistics());
    QCOMPARE(seen.mean, (std::vector{2.0F, -2.0F}));
    QCOMPARE(seen.variance, (std::vector{0.5F, 2.0F}));
    QCOMPARE(seen.maximum, (std::vector{3.0F, 0.0F}));
    QCOMPARE(seen.second_maximum, (std::vector{2.0F, -2.0F}));
    QCOMPARE(seen.second_minimum, (std::vector{2.0F, -2.0F}));
    QVERIFY(std::ranges::is_sorted(seen.histogram.centres));
    QCOMPARE(share_outside(seen.histogram, {-2, 2}), 0.25);
  }

  void keeps_a_bounded_even_choice_of_samples() {
    SampleKeeper keeper;
    for (int index = 0; index < 5000; ++index)
      keeper.offer(std::make_shared<const Sample>(Sample{{static_cast<float>(index)}}));
    const Samples& kept = keeper.kept();
    QVERIFY(kept.size() >= 256 && kept.size() <= 512);
    for (size_t index = 0; index < kept.size(); ++index) QCOMPARE((*kept[index])[0][0], 16.0F * index);
  }

  void each_method_treats_an_outlier_its_own_way() {
    std::vector<float> values = normal_tensor({16000}, 1).values;
    values[0] = 30;
    const ChannelStatistics seen = one_channel(values);
    QCOMPARE(choose_range(seen, 4, RangeMethod::MinMax).high, 30.0F);
    QVERIFY(std::abs(choose_range(seen, 8, RangeMethod::Percentile).high - 3.8F) < 0.7F);
    QVERIFY(std::abs(choose_range(seen, 4, RangeMethod::LeastError).high - 3) < 1);
  }

  void a_covered_lens_gives_usable_scales() {
    Subject subject;
    subject.edit("first", [](auto&, size_t, auto& bias) { std::ranges::fill(bias, 0.0F); });
    const SampleSet dark{{std::make_shared<const Sample>(Sample{std::vector<float>(3 * 12 * 12)})}};
    for (const char* precision : {"int8", "int3", "fx16", "binary"}) {
      Executor executor(Planner(subject.model).plan(subject.at(precision, dark).recipe));
      run_sample(executor, *subject.samples(1).samples[0]);
      QVERIFY2(std::ranges::all_of(executor.output(), [](float value) { return std::isfinite(value); }), precision);
    }
  }

  void a_loud_channel_costs_the_others_nothing() {
    Subject subject;
    const double before = subject.sqnr_db(subject.at("int8").recipe);
    subject.edit("second", [](auto& weights, size_t row, auto& bias) {
      for (float& weight : std::span(weights).first(row)) weight *= 1000;
      bias[0] *= 1000;
    });
    subject.edit("third", [](auto& weights, size_t row, auto&) {
      for (size_t index = 0; index < weights.size(); ++index) weights[index] /= index % row < 9 ? 1000 : 1;
    });
    const Recipe recipe = subject.at("int8").recipe;
    QVERIFY(output_format(subject, recipe, "second").per_channel());
    QVERIFY(before > 28);
    QVERIFY(subject.sqnr_db(recipe) > before - 2);
  }

  void a_range_set_by_hand_holds() {
    const Subject subject;
    Recipe recipe = subject.at("int8").recipe;
    recipe.ranges["0:third"] = {0, 2.55F};
    QVERIFY(output_format(subject, recipe, "third") == Format::integer(0, 255, {2.55F / 255}, {0}));
  }

  void an_fp16_file_keeps_its_type_only_beside_layers_that_stay_fp16() {
    Sketch sketch;
    const ValueId between = sketch.convolve(sketch.input({1, 3, 12, 12}), 5);
    const ValueId last = sketch.convolve(between, 4);
    sketch.output(last);
    for (const ValueId value : {between, last}) sketch.graph.values[value].given_format = Format::float16();
    Subject subject;
    subject.model = sketch.model();
    Recipe recipe = subject.at("int8").recipe;
    QVERIFY(assign_formats(sketch.graph, recipe).stored[between].has_codes());
    QVERIFY(assign_formats(sketch.graph, recipe).stored[last] == Format::float16());
    recipe.layers.erase(sketch.graph.layers.back().name);
    QVERIFY(assign_formats(sketch.graph, recipe).stored[between] == Format::float16());
  }

  void joined_tensors_are_stored_in_slices_of_one_format() {
    Sketch sketch;
    const ValueId input = sketch.input({1, 3, 12, 12});
    const ValueId quiet =
        sketch.convolve(input, {std::make_shared<const Tensor>(normal_tensor({4, 3, 1, 1}, 1, 0.01F))}, 0);
    const ValueId loud = sketch.convolve(input, 5);
    const ValueId joined = sketch.layer("concat", op::Concat{1}, {quiet, loud});
    op::Convolution depthwise{{{1, 1}, {1, 1}, {1, 1}, {0, 0}, {0, 0}}, sketch.weights({9, 1, 1, 1}), {}, 9};
    sketch.output(sketch.layer("depthwise", depthwise, {sketch.max_pool(joined)}));
    Subject subject;
    subject.model = sketch.model();
    const std::vector<Format> stored = assign_formats(sketch.graph, subject.at("int8").recipe).stored;
    std::vector<float> scales = stored[quiet].scales;
    scales.insert(scales.end(), stored[loud].scales.begin(), stored[loud].scales.end());
    QCOMPARE(scales.size(), 9);
    QCOMPARE(stored[joined].scales, scales);
    QVERIFY(stored[joined + 1] == stored[joined]);
  }
};

LAYERSCOPE_TEST(RangesTest)

}  // namespace layerscope::testing

#include "ranges_test.moc"
