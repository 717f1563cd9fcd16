#include "tests/cli/desk.h"

namespace layerscope::testing {

class CallsTest : public QObject {
  Q_OBJECT

 private slots:
  void help_and_version_succeed() {
    const Reply help = Desk().call("profile --help");
    VERIFY_SUCCEEDED(help);
    QVERIFY(help.out.contains("--runs") && help.out.contains("--precision"));
    QCOMPARE(Desk().call("--version").out, "layerscope-cli " LAYERSCOPE_VERSION "\n");
  }

  void failures_name_their_cause_data() {
    QTest::addColumn<int>("status");
    QTest::addColumn<QString>("cause");
    QTest::newRow("--json") << 2 << "classify, run, evaluate";
    QTest::newRow("clasify small.json") << 2 << "'clasify' is no command";
    QTest::newRow("classify small.json") << 2 << "IMAGE";
    QTest::newRow("run small.json --input x.npy") << 2 << "--out";
    QTest::newRow("profile small.json --colour") << 2 << "--colour";
    QTest::newRow("profile small.json --precision int99") << 2 << "int99";
    QTest::newRow("profile small.json --runs 0") << 2 << "--runs";
    QTest::newRow("profile small.json --threads -1") << 2 << "--threads";
    QTest::newRow("profile small.json --input-shape 1,3,16,16") << 2 << "NAME=SIZES";
    QTest::newRow("profile small.json --input-shape image=1,3,0,16") << 2 << "at least 1";
    QTest::newRow("profile small.json --input-shape image=1,3,1.5,16") << 2 << "'1.5'";
    QTest::newRow("profile small.json --mean 0,5") << 2 << "one number or three";
    QTest::newRow("profile small.json --crop 0,875") << 2 << "point";
    QTest::newRow("profile small.json --filter lanczos") << 2 << "bicubic";
    QTest::newRow("profile absent.onnx") << 1 << "absent.onnx";
    QTest::newRow("profile small.json --std 0") << 1 << "deviation";
    QTest::newRow("profile small.json --plugin gpu") << 1 << "gpu";
    QTest::newRow("profile small.json --isa mmx") << 1 << "mmx";
    QTest::newRow("profile small.json --input-shape photo=1,3,16,16") << 1 << "photo";
    QTest::newRow("profile small.json --precision int8 --calibration nowhere") << 1 << "nowhere";
    QTest::newRow("profile small.json --recipe absent.json") << 1 << "absent.json";
    QTest::newRow("profile small.json --save-recipe nowhere/a.json") << 1 << "no folder nowhere";
    QTest::newRow("classify small.json absent.png") << 1 << "absent.png";
    QTest::newRow("evaluate small.json nowhere") << 1 << "nowhere";
    QTest::newRow("simulate small.json --target abacus") << 1 << "core-array";
    QTest::newRow("report small.json --out report.docx") << 1 << ".html";
  }

  void failures_name_their_cause() {
    QFETCH(int, status);
    QFETCH(QString, cause);
    VERIFY_FAILED(Desk().call(QTest::currentDataTag()), status, cause);
  }

  void notes_go_to_standard_error() {
    const Reply reply = Desk().call("profile small.json --runs 1 --json");
    QVERIFY(reply.errors.contains("random"));
    QVERIFY(reply.json()["notes"][0].toString().contains("random"));
  }
};

LAYERSCOPE_TEST(CallsTest)

}  // namespace layerscope::testing

#include "calls_test.moc"
