#include "tests/cli/desk.h"
#include "tests/kit/setting.h"

namespace layerscope::testing {

class CheckTest : public QObject {
  Q_OBJECT

 private slots:
  void passes_sound_kernels_data() {
    QTest::addColumn<QString>("file");
    QTest::newRow("gather") << EXAMPLE_PLUGIN;
    QTest::newRow("com.example.Shrink") << EXAMPLE_PLUGIN;
    QTest::newRow("reshape") << TEST_PLUGIN;
    QTest::newRow("test.Spread") << TEST_PLUGIN;
  }

  void passes_sound_kernels() {
    QFETCH(QString, file);
    const Reply reply =
        Desk().call(QString("plugins --json --check \"%1\" --kind %2").arg(file, QTest::currentDataTag()));
    QVERIFY2(reply.status == 0, qPrintable(reply.out + reply.errors));
    QVERIFY(reply.json()["plugins"][0]["kinds"][0]["run"].toInt() >= 10);
  }

  void finds_faults_data() {
    QTest::addColumn<QString>("kind");
    QTest::addColumn<QString>("cause");
    const auto add = [](const char* fault, const char* kind, const char* cause) {
      QTest::newRow(fault) << kind << cause;
    };
    add("wrong", "reshape", "elements differ");
    add("overrun", "reshape", "writes outside its memory");
    add("writes-input", "reshape", "test crashed in --kind reshape --seed");
    add("greedy", "reshape", "accepts 2 layers of 1");
    add("declines-all", "reshape", "nothing is checked");
    add("unwritten", "test.Spread", "unwritten");
    add("keeps-attribute", "test.Spread", "elements differ");
  }

  void finds_faults() {
    QFETCH(QString, kind);
    QFETCH(QString, cause);
    const Setting fault("TEST_PLUGIN_FAULT", QTest::currentDataTag());
    const Reply reply = Desk().call("plugins --check \"" TEST_PLUGIN "\" --cases 30 --kind " + kind);
    QCOMPARE(reply.status, 1);
    QVERIFY2((reply.out + reply.errors).contains(cause), qPrintable(reply.out + reply.errors));
  }

  void lists_the_kinds() {
    VERIFY_FAILED(Desk().call("plugins --check \"" EXAMPLE_PLUGIN "\" --kind all"), 1,
                  "gather, interpolate, com.example");
  }
};

LAYERSCOPE_TEST(CheckTest)

}  // namespace layerscope::testing

#include "check_test.moc"
