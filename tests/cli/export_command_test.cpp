#include "tests/cli/desk.h"

namespace layerscope::testing {

class ExportCommandTest : public QObject {
  Q_OBJECT

 private slots:
  void the_file_gives_the_same_bits() {
    const Desk desk;
    desk.write_noise("x.npy", {1, 3, 16, 16});
    VERIFY_SUCCEEDED(desk.call("run small.json --input x.npy --precision w4a8 --save-recipe recipe.json --out ours"));
    for (const QString dialect : {"ONNX", "QONNX"}) {
      const QString option = dialect == "QONNX" ? " --qonnx" : "";
      const Reply reply = desk.call("export small.json --recipe recipe.json --out small.onnx --json" + option);
      VERIFY_SUCCEEDED(reply);
      QCOMPARE(reply.json()["dialect"].toString(), dialect);
      VERIFY_SUCCEEDED(desk.call("run small.onnx --input x.npy --out back"));
      QVERIFY(desk.read_array("back/0.npy") == desk.read_array("ours/0.npy"));
    }
  }

  void refuses_paths_that_would_lose_something() {
    const Desk desk;
    VERIFY_FAILED(desk.call("export small.json --out small.json"), 1, ".onnx");
    VERIFY_SUCCEEDED(desk.call("export small.json --out small.onnx"));
    VERIFY_FAILED(desk.call("export small.onnx --precision int8 --out ./small.onnx"), 1, "own file");
  }
};

LAYERSCOPE_TEST(ExportCommandTest)

}  // namespace layerscope::testing

#include "export_command_test.moc"
