#include "tests/cli/desk.h"

namespace layerscope::testing {

class SimulateTest : public QObject {
  Q_OBJECT

 private slots:
  void a_topology_runs_on_a_named_or_configured_array() {
    const Desk desk;
    desk.write("net.csv", "Layer,M,N,K,\ntall,1000,10,27,\n");
    desk.write("array.cfg", "[architecture_presets]\nArrayHeight: 8\nArrayWidth: 8\nDataflow: ws\n");
    for (const QString target : {"systolic:8x8:ws", "array.cfg"}) {
      const QJsonValue result = desk.call("simulate net.csv --stepped --json --target " + target).json();
      QCOMPARE(result["cycles"].toInteger(), 4 * 2 * (1000 + 2 * 8 + 8 - 2));
      QCOMPARE(result["layers"][0]["name"].toString(), "tall");
      QCOMPARE(result["layers"][0]["stepped"]["values"].toString(), "exact");
      QCOMPARE(result["utilization"].toDouble(), 100.0 * 270'000 / (64 * 8176));
    }
    VERIFY_FAILED(desk.call("simulate net.csv --target systolic:0x8:ws"), 1, "rows");
    VERIFY_FAILED(desk.call("simulate net.csv --stepped --sweep side=4"), 2, "excludes");
  }

  void a_model_steps_through_each_kind_of_target() {
    const Desk desk;
    for (const QString target : {"core-array:8", "systolic-small", "fpga-zynq7020"}) {
      const QJsonValue result =
          desk.call("simulate small.json --precision int8 --stepped --json --target " + target).json();
      QVERIFY(result["cycles"].toInteger() > 0);
      QCOMPARE(result["stepped"]["cycles"], result["cycles"]);
      QCOMPARE(result["layers"][0]["stepped"]["values"].toString(), "exact");
      // Without stepping, no ranges are measured, and the cycles are the same.
      const QJsonValue quick = desk.call("simulate small.json --precision int8 --json --target " + target).json();
      QVERIFY(quick["calibration"].isNull() && quick["cycles"] == result["cycles"]);
    }
  }

  void edits_are_saved_and_swept() {
    const Desk desk;
    const QJsonValue edited =
        desk.call("simulate small.json --set side=4 --pin #1=2x2x2 --save-target mine.json --json").json();
    QCOMPARE(edited["layers"][0]["partitions"].toArray(), QJsonArray({2, 2, 2}));
    const QJsonValue swept =
        desk.call("simulate small.json --target mine.json --sweep side=2,4 --sweep border=0,2 --json").json();
    QCOMPARE(swept["sweep"].toArray().size(), 4);
    QCOMPARE(swept["sweep"][3]["cycles"], edited["cycles"]);
  }
};

LAYERSCOPE_TEST(SimulateTest)

}  // namespace layerscope::testing

#include "simulate_test.moc"
