#include <QJsonArray>

#include "tests/cli/desk.h"

namespace layerscope::testing {

class TuningCommandsTest : public QObject {
  Q_OBJECT

 private slots:
  void diagnose_puts_the_damaged_layer_first() {
    const Desk desk;
    desk.write("r.json", R"({"precision": "int8", "layers": {"middle": "w2a8"}})");
    const QJsonValue worst = desk.call("diagnose small.json --recipe r.json --json").json()["layers"][0];
    QCOMPARE(worst["name"], "middle");
    QCOMPARE(worst["cause"], "too few levels");
    QCOMPARE(worst["in"], "weights");
    QVERIFY(desk.call("diagnose small.json --top 1").out.contains("1 of "));
  }

  void tune_saves_a_recipe_that_compare_finds_smaller() {
    const Desk desk;
    desk.write_noise("x.npy", {24, 3, 16, 16});
    const Reply tuned =
        desk.call("tune small.json --min-sqnr 15 --objective size --calibration x.npy --pin first --out r.json --json");
    VERIFY_SUCCEEDED(tuned);
    QVERIFY(tuned.json()["sqnr_db"].toDouble() >= 15);
    QCOMPARE(tuned.json()["held_out_samples"], 8);

    const Reply compared = desk.call("compare small.json r.json fp32 --calibration x.npy --json");
    QCOMPARE(compared.json()["recipes"][0]["weight_bytes"].toDouble(), tuned.json()["cost"].toDouble());
    QCOMPARE(compared.layer("first")["precision"][0], "fp32");
    QVERIFY(compared.layer("middle")["weight_bytes"][0].toInt() <
            compared.layer("middle")["weight_bytes"][1].toInt() / 3);
  }

  void mistakes_are_named_before_the_search() {
    const Desk desk;
    VERIFY_FAILED(desk.call("tune small.json --out r.json"), 2, "--max-drop");
    VERIFY_FAILED(desk.call("tune small.json --max-drop -1 --out r.json"), 2, "--max-drop");
    const QString tune = "tune small.json --max-drop 1 --out ";
    VERIFY_FAILED(desk.call(tune + "nowhere/r.json"), 1, "no folder");
    VERIFY_FAILED(desk.call(tune + "r.json --objective speed"), 1, "latency, size or a target");
    VERIFY_FAILED(desk.call(tune + "r.json --formats int8,fp7"), 1, "not a precision");
    VERIFY_FAILED(desk.call(tune + "r.json --pin nothing"), 1, "no layer");
    VERIFY_FAILED(desk.call("compare small.json missing.json int8"), 1, "missing.json");
  }
};

LAYERSCOPE_TEST(TuningCommandsTest)

}  // namespace layerscope::testing

#include "tuning_test.moc"
