#include <QTemporaryDir>

#include "engine/fit/fit_recipe.h"
#include "engine/platform/files.h"
#include "engine/quantize/weight_rounding.h"
#include "engine/workflow/recipe_file.h"
#include "tests/support/sketch/sketch.h"
#include "tests/support/suite.h"
#include "tests/tuning/subject.h"

namespace layerscope::testing {

class FitTest : public QObject {
  Q_OBJECT

  static bool same_weights(const Recipe& left, const Recipe& right) {
    return std::ranges::equal(left.fitted, right.fitted, [](const auto& a, const auto& b) {
      return a.first == b.first && *a.second == *b.second;
    });
  }

 private slots:
  void beats_the_nearest_codes_on_unseen_samples() {
    const Subject subject(false);
    for (const char* precision : {"w2a8", "w4a8", "w5a8:pow2", "int4/fp32", "w1a8"}) {
      Recipe nearest = subject.at(precision).recipe;
      nearest.layers["third"] = parse_precision(precision);
      for (const bool alone : {false, true}) {
        const double gain = subject.sqnr_db(fit_recipe(subject.model, nearest, {1, alone})) - subject.sqnr_db(nearest);
        QVERIFY2(gain > 2, qPrintable(QString("%1 gains %2 dB").arg(precision).arg(gain)));
      }
    }
  }

  void reads_windows_of_any_kind() {
    uint32_t seed = 0;
    for (const op::Padding padding : {op::Padding::Zero, op::Padding::Edge, op::Padding::Reflect}) {
      for (const int64_t groups : {1, 3}) {
        Sketch sketch;
        const op::Convolution convolution{
            {{5, 3}, {2, 1}, {1, 2}, {3, 0}, {1, 2}},
            {std::make_shared<const Tensor>(normal_tensor({12, 3 / groups, 5, 3}, ++seed))},
            {},
            groups,
            padding};
        sketch.output(sketch.layer("conv", convolution, {sketch.input({2, 3, 12, 12})}));
        Subject subject;
        subject.model = sketch.model();
        Recipe nearest = subject.at("int8").recipe;
        nearest.layers["conv"] = parse_precision("w4a8");
        QVERIFY(subject.sqnr_db(fit_recipe(subject.model, nearest)) > subject.sqnr_db(nearest) + 2);
      }
    }
  }

  void gives_the_same_codes_on_any_number_of_threads() {
    const Subject subject;
    const Recipe recipe = subject.at("w4a8").recipe;
    const Recipe fitted = fit_recipe(subject.model, recipe, {1});
    QCOMPARE(fitted.fitted.size(), 4);
    QVERIFY(same_weights(fitted, fit_recipe(subject.model, recipe, {3})));
  }

  void refits_only_from_the_changed_layer_on() {
    const Subject subject;
    const Recipe fitted = fit_recipe(subject.model, subject.at("int8").recipe);
    QVERIFY(fit_recipe(subject.model, fitted) == fitted);
    Recipe changed = fitted;
    changed.layers["third"] = parse_precision("w3a8");
    QVERIFY(!without_stale_weights(subject.model->graph, changed).fitted.contains("third"));
    const Recipe again = fit_recipe(subject.model, changed);
    QVERIFY(again.fitted.at("first") == fitted.fitted.at("first"));
    QCOMPARE(again.fitted.at("third")->packed.bits, 3);
  }

  void leaves_alone_what_it_would_not_help() {
    const Subject subject;
    Recipe nearest = subject.at("int4").recipe;
    nearest.rounding = Rounding::Nearest;
    QVERIFY(fit_recipe(subject.model, nearest).fitted.empty());
    SampleSet stand_in = subject.samples(8);
    stand_in.stand_in = true;
    QVERIFY(!asks_for_fitting(subject.at("int8", stand_in).recipe));
    QVERIFY(asks_for_fitting(subject.at("int4", stand_in).recipe));
  }

  void a_saved_recipe_brings_every_choice_back() {
    const Subject subject;
    Recipe recipe = subject.at("w8a6:winograd").recipe;
    recipe.layers["last"] = parse_precision("w3a8:pow2");
    recipe.ranges["0:third"] = {-0.1F, 7.3F};
    recipe.pinned = {"pool"};
    recipe.range_method = RangeMethod::Percentile;
    recipe = fit_recipe(subject.model, recipe);
    const QTemporaryDir folder;
    const std::string path = folder.filePath("r.json").toStdString();
    save_recipe(path, *subject.model, recipe);
    const Recipe loaded = load_recipe(path, *subject.model).recipe;
    QVERIFY(same_weights(loaded, recipe));
    QVERIFY(loaded.ranges == recipe.ranges && loaded.pinned == recipe.pinned &&
            loaded.range_method == recipe.range_method);
    QCOMPARE(subject.sqnr_db(loaded), subject.sqnr_db(recipe));

    write_file(path, R"({"set_ranges": {"third": [0, 1]}})");
    VERIFY_REFUSED(load_recipe(path, *subject.model), "write 0:LAYER");
    write_file(path, R"({"set_ranges": {"0:third": [1, 2]}})");
    VERIFY_REFUSED(load_recipe(path, *subject.model), "zero between them");
    write_file(path, R"({"pinned": ["fourth"]})");
    VERIFY_REFUSED(load_recipe(path, *subject.model), "no layer fourth");
  }
};

LAYERSCOPE_TEST(FitTest)

}  // namespace layerscope::testing

#include "fit_test.moc"
