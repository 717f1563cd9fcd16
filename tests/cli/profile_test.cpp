#include <QJsonDocument>

#include "engine/platform/files.h"
#include "tests/cli/desk.h"

namespace layerscope::testing {

class ProfileTest : public QObject {
  Q_OBJECT

 private slots:
  void times_every_layer() {
    const Reply reply = Desk().call("profile small.json --runs 7 --no-fusion --plugin reference --json");
    VERIFY_SUCCEEDED(reply);
    const QJsonValue latency = reply.json()["latency_ms"];
    QVERIFY(latency["median"].toDouble() > 0 && latency["p95"].toDouble() >= latency["median"].toDouble());
    QVERIFY(reply.json()["method"].toString().startsWith("7 runs after"));
    const QJsonValue first = reply.layer("first");
    QCOMPARE(first["macs"], 14 * 14 * 8 * 3 * 9);
    QCOMPARE(first["precision"], "fp32");
    QVERIFY(first["kernel"].toString().startsWith("reference"));
    QVERIFY(first["median_ms"].toDouble() > 0);
  }

  void narrow_precisions_spare_the_outer_layers_and_show_their_error() {
    const Desk desk;
    const Reply narrow = desk.call("profile small.json --runs 1 --precision int3 --json");
    QCOMPARE(narrow.layer("first")["precision"], "int8");
    QCOMPARE(narrow.layer("middle")["precision"], "int3");
    QCOMPARE(narrow.layer("last")["precision"], "int8");
    const Reply wide = desk.call("profile small.json --runs 1 --precision int8 --json");
    QVERIFY(wide.layer("middle")["sqnr_db"].toDouble() > narrow.layer("middle")["sqnr_db"].toDouble() + 10);
  }

  void counts_the_whole_batch_whether_it_is_free_or_fixed() {
    const Desk desk;
    desk.write("fixed.json", R"({"version": 1, "inputs": {"x": [1, 5]},
        "layers": [{"type": "dense", "name": "last", "outputs": 3}]})");
    QCOMPARE(desk.call("profile small.json --runs 1 --batch 4 --json").layer("last")["macs"], 4 * 16 * 10);
    const Reply fixed = desk.call("profile fixed.json --runs 1 --batch 4 --json");
    QCOMPARE(fixed.layer("last")["macs"], 4 * 5 * 3);
    QVERIFY(fixed.errors.contains("4 runs in a row"));
  }

  void the_table_shows_packing_apart() {
    const QString table = Desk().call("profile small.json --runs 2 --precision int8 --no-fusion").out;
    for (const char* part : {"middle", "SQNR", "Ranges from", "Packing", "median"})
      QVERIFY2(table.contains(part), part);
  }

  void simulated_cycles_add_up_and_follow_precision() {
    const Desk desk;
    const QJsonValue exact = desk.call("simulate small.json --target core-array:8 --json").json();
    qint64 cycles = 0;
    for (const QJsonValue layer : exact["layers"].toArray()) cycles += layer["cycles"].toInteger();
    QCOMPARE(exact["cycles"].toInteger(), cycles);
    QVERIFY(exact["utilization"].toDouble() > 0);
    const QJsonValue narrow = desk.call("simulate small.json --target core-array:8 --precision int8 --json").json();
    QVERIFY(narrow["cycles"].toInteger() > 0 && narrow["cycles"].toInteger() < cycles);
  }
};

LAYERSCOPE_TEST(ProfileTest)

}  // namespace layerscope::testing

#include "profile_test.moc"
