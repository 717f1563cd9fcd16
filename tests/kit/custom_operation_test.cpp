#include "engine/arrays/npy.h"
#include "tests/cli/desk.h"

namespace layerscope::testing {

class CustomOperationTest : public QObject {
  Q_OBJECT

  static QString with_plugins(const QString& arguments) {
    return arguments + " --threads 1 --load-plugin \"" EXAMPLE_PLUGIN "\" --load-plugin \"" TEST_PLUGIN "\"";
  }

  static void describe(const Desk& desk, const std::string& keys) {
    write_npy(desk.path("arrays/offset.npy"), {{1}, {10}});
    desk.write("new.json", R"({"version": 1, "inputs": {"x": [1, 4]}, "weights": "arrays", "layers": [
                              {"type": "custom", "name": "new", )" +
                               keys + "}]}");
  }

 private slots:
  void takes_attributes_and_constants_and_gives_several_outputs() {
    const Desk desk;
    write_npy(desk.path("x.npy"), {{1, 4}, {-2, -0.25F, 0.5F, 3}});
    write_npy(desk.path("arrays/offset.npy"), {{1}, {10}});
    desk.write("both.json", R"({
      "version": 1, "inputs": {"x": [1, 4]}, "weights": "arrays", "outputs": ["spread", "spread.1"],
      "layers": [{"type": "custom", "operation": "com.example.Shrink"},
                 {"type": "custom", "name": "spread", "operation": "test.Spread", "constants": "offset",
                  "attributes": {"gain": 4, "title": "renamed", "sizes": [1, 2]}}]})");
    // The file has the operations as nodes of their domains.
    VERIFY_SUCCEEDED(desk.call(with_plugins("export both.json --out both.onnx")));
    for (const QString model : {"both.json", "both.onnx"}) {
      VERIFY_SUCCEEDED(desk.call(with_plugins("run " + model + " --input x.npy --out out")));
      QCOMPARE(desk.read_array("out/0.npy").values, std::vector<float>({4, 10, 10, 20}));
      QCOMPARE(desk.read_array("out/1.npy").values, std::vector<float>({-16, -10, -10, 0}));
      const QJsonValue row = desk.call(with_plugins("profile " + model + " --runs 1 --json")).json()["layers"][1];
      QCOMPARE(row["kernel"], "test renamed");
      QCOMPARE(row["macs"], 4);
    }
    VERIFY_FAILED(desk.call("profile both.onnx"), 1, "no loaded plugin defines it");
  }

  void sits_between_integer_layers_in_every_command() {
    const Desk desk;
    desk.write("between.json", R"({
      "version": 1, "inputs": {"image": [1, 3, 8, 8]},
      "layers": [{"type": "conv", "name": "first", "outputs": 8, "kernel": 3},
                 {"type": "custom", "name": "floats", "operation": "com.example.Shrink", "attributes": {"threshold": 0.1}},
                 {"type": "custom", "name": "codes", "operation": "test.Spread", "with": 0.5},
                 {"type": "conv", "name": "last", "outputs": 4, "kernel": 3}]})");
    desk.write_noise("x.npy", {1, 3, 8, 8});
    VERIFY_SUCCEEDED(desk.call(with_plugins("run between.json --input x.npy --out fp32")));
    VERIFY_SUCCEEDED(desk.call(with_plugins("run between.json --input x.npy --out int8 --precision int8")));
    const std::vector<float> exact = desk.read_array("fp32/0.npy").values;
    const std::vector<float> rounded = desk.read_array("int8/0.npy").values;
    double signal = 0;
    double noise = 0;
    for (size_t index = 0; index < exact.size(); ++index) {
      signal += exact[index] * exact[index];
      noise += (exact[index] - rounded[index]) * (exact[index] - rounded[index]);
    }
    QVERIFY(noise > 0 && noise < signal / 1000);

    for (const QString command :
         {"diagnose", "simulate", "simulate --stepped", "simulate --target systolic:4x4:ws",
          "simulate --target fpga-zynq7020", "export --out x.onnx", "report --runs 2 --out r.html"}) {
      VERIFY_SUCCEEDED(desk.call(with_plugins(command + " between.json --precision int8 --calibration x.npy")));
    }
    QVERIFY(desk.call(with_plugins("simulate between.json --json")).layer("floats")["cycles"].toInt() > 0);
  }

  void refuses_by_layer_and_cause_data() {
    QTest::addColumn<QString>("keys");
    QTest::addColumn<QString>("cause");
    const auto add = [](const char* keys, const char* cause) { QTest::newRow(cause) << keys << cause; };
    add(R"("operation": "com.example.Grow")", "there are com.example.Shrink, test.Spread");
    add(R"("operation": "com.example.Shrink", "attributes": {"limit": 1})", "it has threshold");
    add(R"("operation": "com.example.Shrink", "attributes": {"threshold": "low"})", "must be one number");
    add(R"("operation": "com.example.Shrink", "attributes": {"threshold": -1})", "its threshold is negative");
    add(R"("operation": "test.Spread")", "takes 2 input(s), not 1");
    add(R"("operation": "test.Spread", "with": "x")", "its offset is not one number");
    add(R"("operation": "test.Spread", "with": 1, "attributes": {"sizes": [1.5]})", "must be whole numbers");
  }

  void refuses_by_layer_and_cause() {
    QFETCH(QString, keys);
    QFETCH(QString, cause);
    const Desk desk;
    describe(desk, keys.toStdString());
    const Reply reply = desk.call(with_plugins("profile new.json"));
    VERIFY_FAILED(reply, 1, cause);
    QVERIFY(reply.errors.contains("Layer \"new\""));
  }
};

LAYERSCOPE_TEST(CustomOperationTest)

}  // namespace layerscope::testing

#include "custom_operation_test.moc"
