#include "engine/arrays/npy.h"
#include "engine/platform/machine.h"
#include "tests/cli/desk.h"

namespace layerscope::testing {

class RunTest : public QObject {
  Q_OBJECT

  static void write_relu(const Desk& desk, const std::string& shape) {
    desk.write("relu.json", R"({"version": 1, "layers": [{"type": "relu"}], "inputs": {"x": )" + shape + "}}");
  }

 private slots:
  void runs_any_batch_data() {
    QTest::addColumn<QString>("declared");
    QTest::addColumn<Shape>("given");
    QTest::newRow("as declared") << "[1, 2, 3, 4, 5]" << Shape{1, 2, 3, 4, 5};
    QTest::newRow("free batch") << R"(["batch", 6])" << Shape{5, 6};
    QTest::newRow("vector") << "[9]" << Shape{9};
  }

  void runs_any_batch() {
    QFETCH(QString, declared);
    QFETCH(Shape, given);
    const Desk desk;
    write_relu(desk, declared.toStdString());
    Tensor expected = desk.write_noise("x.npy", given);
    for (float& value : expected.values) value = std::max(value, 0.0F);
    VERIFY_SUCCEEDED(desk.call("run relu.json --input x=x.npy --out new/folder"));
    QVERIFY(desk.read_array("new/folder/0.npy") == expected);
  }

  void runs_a_fixed_batch_singly() {
    const Desk desk;
    desk.write("flat.json", R"({"version": 1, "inputs": {"x": [1, 2, 3]}, "outputs": ["row", "bare"], "layers": [
        {"type": "reshape", "name": "row", "shape": [1, 6]}, {"type": "reshape", "name": "bare", "shape": [3, 2]}]})");
    const Tensor input = desk.write_noise("x.npy", {4, 2, 3});
    VERIFY_SUCCEEDED(desk.call("run flat.json --input x.npy --out out"));
    QVERIFY(desk.read_array("out/0.npy") == (Tensor{{4, 6}, input.values}));
    QVERIFY(desk.read_array("out/1.npy") == (Tensor{{4, 3, 2}, input.values}));
  }

  void matches_arrays_to_inputs_by_name_then_by_order() {
    const Desk desk;
    desk.write("difference.json", R"({"version": 1, "inputs": {"a": [1, 2], "b": [1, 2]},
        "layers": [{"type": "subtract", "from": ["a", "b"]}]})");
    write_npy(desk.path("big.npy"), {{1, 2}, {200, 100}}, DataType::UInt8);
    write_npy(desk.path("n=2.npy"), {{1, 2}, {-1, 2}}, DataType::Int64);
    for (const QString inputs : {"b=n=2.npy a=big.npy", "big.npy n=2.npy", "n=2.npy --input a=big.npy"}) {
      VERIFY_SUCCEEDED(desk.call("run difference.json --out out --input " + inputs));
      QVERIFY(desk.read_array("out/0.npy") == (Tensor{{1, 2}, {201, 98}}));
    }
    VERIFY_FAILED(desk.call("run difference.json --out out --input a=big.npy"), 1, "No array is given for input 'b'");
    VERIFY_FAILED(desk.call("run difference.json --out out --input c=big.npy"), 1, "no input 'c'");
    VERIFY_FAILED(desk.call("run difference.json --out out --input a=big.npy a=big.npy"), 1, "given twice");
    VERIFY_FAILED(desk.call("run difference.json --out out --input big.npy big.npy big.npy"), 1, "too many");
  }

  void a_stream_carries_state_from_frame_to_frame() {
    const Desk desk;
    desk.write("sum.json",
               R"({"version": 1, "inputs": {"x": [1, 2]}, "states": {"before": {"shape": [1, 2], "next": "sum"}},
        "layers": [{"type": "add", "name": "sum", "with": "before"}]})");
    const Tensor frames{{3, 2}, {1, 2, 10, 20, 100, 200}};
    write_npy(desk.path("x.npy"), frames);
    VERIFY_SUCCEEDED(desk.call("run sum.json --input x.npy --out out --stream"));
    QVERIFY(desk.read_array("out/0.npy") == (Tensor{{3, 2}, {1, 2, 11, 22, 111, 222}}));
    VERIFY_SUCCEEDED(desk.call("run sum.json --input x.npy --out out"));
    QVERIFY(desk.read_array("out/0.npy") == frames);
  }

  void refuses_another_layout() {
    const Desk desk;
    desk.write_noise("nhwc.npy", {1, 16, 16, 3});
    VERIFY_FAILED(desk.call("run small.json --input nhwc.npy --out out"), 1,
                  "takes 1×3×16×16, but its array is 1×16×16×3");
    QVERIFY(!std::filesystem::exists(desk.path("out")));
  }

  void says_where_ranges_come_from() {
    const Desk desk;
    desk.write_noise("x.npy", {2, 3, 16, 16});
    desk.write_noise("arrays/a.npy", {3, 16, 16});
    desk.paint("photos/red.png", Desk::kRed);
    write_relu(desk, "[1, 7]");
    const auto source = [&](const QString& call) {
      return desk.call(call + " --precision int8 --json").json()["calibration"].toString();
    };
    QCOMPARE(source("run small.json --input x.npy --out out"), "the given inputs");
    QCOMPARE(source("simulate small.json --calibration arrays"), "the arrays in arrays");
    QCOMPARE(source("simulate small.json --calibration photos"), "1 image in photos (all blank: is the lens covered?)");
    QVERIFY(source("simulate small.json --stepped").contains("bundled"));
    QCOMPARE(source("simulate relu.json --stepped"), "seeded noise");
    VERIFY_FAILED(desk.call("simulate relu.json --calibration x.npy"), 1, "x.npy");
  }

  void warns_of_ranges_from_the_inputs_themselves() {
    const Desk desk;
    desk.write_noise("x.npy", {1, 3, 16, 16});
    desk.write_noise("other.npy", {4, 3, 16, 16}, 2);
    const auto warns = [&](const QString& options) {
      const Reply reply = desk.call("run small.json --input x.npy --out out --json " + options);
      return reply.errors.contains("these very inputs") &&
             reply.json()["notes"].toVariant().toStringList().join(" ").contains("--calibration");
    };
    QVERIFY(warns("--precision int8"));
    QVERIFY(!warns("--precision int8 --calibration other.npy"));
    QVERIFY(!warns("--precision bf16"));
  }

  void integers_are_the_same_on_every_kernel() {
    const Desk desk;
    desk.write_noise("x.npy", {2, 3, 16, 16});
    QStringList engines{"--threads 1", "--threads 3"};
    for (const std::string& name : supported_instruction_sets()) engines << "--isa " + QString::fromStdString(name);
    for (const QString precision : {"int8", "w4a4", "fx16"}) {
      const QString call = "run small.json --input x.npy --precision " + precision;
      VERIFY_SUCCEEDED(desk.call(call + " --out expected --plugin reference"));
      for (const QString& engine : engines) {
        VERIFY_SUCCEEDED(desk.call(call + " --out actual " + engine));
        QVERIFY2(desk.read_array("actual/0.npy") == desk.read_array("expected/0.npy"), qPrintable(precision + engine));
      }
    }
  }
};

LAYERSCOPE_TEST(RunTest)

}  // namespace layerscope::testing

#include "run_test.moc"
