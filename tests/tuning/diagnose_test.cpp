#include "engine/tune/diagnose.h"

#include "tests/support/suite.h"
#include "tests/tuning/subject.h"

namespace layerscope::testing {

class DiagnoseTest : public QObject {
  Q_OBJECT

  static LayerDiagnosis worst_of(const Setup& setup) {
    return diagnose(setup, setup.recipe.calibration->kept, 1).layers.at(0);
  }

 private slots:
  void finds_a_channel_a_thousand_times_the_others() {
    for (const float factor : {1000.0F, 0.001F}) {
      Subject subject;
      subject.edit("second", [&](auto& weights, size_t row, auto& bias) {
        for (float& weight : std::span(weights).subspan(5 * row, row)) weight *= factor;
        bias[5] *= factor;
      });
      subject.edit("third", [&](auto& weights, size_t row, auto&) {
        for (size_t index = 0; index < weights.size(); ++index) weights[index] /= index % row / 9 == 5 ? factor : 1;
      });
      const LayerDiagnosis worst = worst_of(subject.at("int8"));
      QCOMPARE(worst.layer, subject.index_of("second"));
      QCOMPARE(worst.explanation.cause, Cause::OutlierRange);
      QCOMPARE(worst.explanation.channel, 5);
      QVERIFY(worst.absorbed && !worst.in_weights);
    }
  }

  void finds_an_activation_outlier() {
    const Subject subject;
    SampleSet samples = subject.samples(32);
    Sample spiked = *samples.samples[1];
    spiked[0][200] = 3000;
    samples.samples[1] = std::make_shared<const Sample>(spiked);
    const LayerDiagnosis worst = worst_of(subject.at("int8", samples));
    QCOMPARE(worst.layer, subject.index_of("first"));
    QCOMPARE(worst.explanation.cause, Cause::OutlierRange);
    QVERIFY(!worst.in_weights);
  }

  void finds_a_dead_filter_with_a_large_bias() {
    Subject subject;
    subject.edit("second", [](auto& weights, size_t row, auto& bias) {
      std::fill_n(weights.begin() + 3 * row, row, 1e-7F);
      bias[3] = 5;
    });
    const LayerDiagnosis worst = worst_of(subject.at("int8"));
    QCOMPARE(worst.layer, subject.index_of("second"));
    QCOMPARE(worst.explanation.cause, Cause::DeadChannel);
    QCOMPARE(worst.explanation.channel, 3);
  }

  void each_fix_takes_the_damage_away_data() {
    QTest::addColumn<QString>("culprit");
    QTest::addColumn<QString>("cause");
    QTest::newRow("w2a8") << "third"
                          << "too few levels";
    QTest::newRow("w8a2") << "second"
                          << "too few levels";
    QTest::newRow("int8") << "second"
                          << "clipping";
  }

  void each_fix_takes_the_damage_away() {
    QFETCH(QString, culprit);
    QFETCH(QString, cause);
    const Subject subject;
    Setup setup = subject.at("int8");
    setup.recipe.layers["third"] = parse_precision(QTest::currentDataTag());
    if (cause == "clipping") setup.recipe.ranges["0:second"] = {0, 0.2F};
    const LayerDiagnosis worst = worst_of(setup);
    QCOMPARE(worst.layer, subject.index_of(culprit.toStdString()));
    QCOMPARE(std::string(to_string(worst.explanation.cause)), cause.toStdString());
    QCOMPARE(worst.in_weights, culprit == "third");
    QVERIFY(subject.sqnr_db(worst.fix.value_or(Fix()).applied_to(setup.recipe)) > subject.sqnr_db(setup.recipe) + 10);
  }

  void has_nothing_to_say_about_fp32() { VERIFY_REFUSED(worst_of(Subject().at("fp32")), "no damage"); }
};

LAYERSCOPE_TEST(DiagnoseTest)

}  // namespace layerscope::testing

#include "diagnose_test.moc"
