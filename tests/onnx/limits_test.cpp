#include "engine/platform/files.h"
#include "tests/onnx/onnx_folder.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class LimitsTest : public QObject {
  Q_OBJECT

  static onnx::ModelProto with_weights_in(const std::string& location, const std::string& offset = "0") {
    onnx::ModelProto file = onnx_of("(float[1] x) => (float[1] y) <float[1] w = {0}> { y = Add(x, w) }");
    onnx::TensorProto& weights = *file.mutable_graph()->mutable_initializer(0);
    weights.clear_float_data();
    weights.set_data_location(onnx::TensorProto::EXTERNAL);
    for (const auto& [key, value] : {std::pair("location", location), std::pair("offset", offset)}) {
      onnx::StringStringEntryProto& entry = *weights.add_external_data();
      entry.set_key(key);
      entry.set_value(value);
    }
    return file;
  }

  static onnx::ModelProto chain_of(int nodes) {
    onnx::ModelProto file = onnx_of("(float[2] t0) => (float[2] y) <float one = {1}> {}");
    for (int index = 0; index < nodes; ++index) {
      onnx::NodeProto& node = *file.mutable_graph()->add_node();
      node.set_op_type(index % 2 == 0 ? "Add" : "Abs");
      node.add_input(concatenate('t', index));
      if (index % 2 == 0) node.add_input("one");
      node.add_output(index + 1 < nodes ? concatenate('t', index + 1) : "y");
    }
    return file;
  }

  const std::string two_floats_{"\0\0\0\0\0\0\0\x40", 8};  // 0 and 2

 private slots:
  void reads_external_data_below_the_folder() {
    const OnnxFolder folder;
    std::filesystem::create_directory(folder.path("data"));
    write_file(folder.path("data/weights"), two_floats_);
    QCOMPARE(outputs_of(folder.open(with_weights_in("data/weights", "4")), {{1}})[0], Numbers{3});
    VERIFY_REFUSED(folder.open(with_weights_in("data/weights", "5")), "truncated");
    VERIFY_REFUSED(folder.open(with_weights_in("data/weights", "-4")), "no count of bytes");
    VERIFY_REFUSED(folder.open(with_weights_in("model.onnx.data")), "model.onnx.data");
    VERIFY_REFUSED(folder.open(with_weights_in("data")), "cannot be read");
  }

  void external_data_cannot_leave_the_folder() {
    const OnnxFolder folder;
    const OnnxFolder elsewhere;
    const std::filesystem::path outside = elsewhere.path("weights");
    write_file(outside, two_floats_);
    std::filesystem::create_symlink(outside, folder.path("link"));
    std::filesystem::create_directory_symlink(outside.parent_path(), folder.path("linked"));
    const std::string relative = outside.lexically_relative(folder.path().parent_path());
    for (const std::string& location : std::vector<std::string>{outside, relative, "link", "linked/weights"}) {
      VERIFY_REFUSED(folder.open(with_weights_in(location)), "outside the model's folder");
    }
  }

  void refuses_past_a_limit_data() {
    QTest::addColumn<QString>("graph");
    QTest::addColumn<QString>("cause");
    QTest::newRow("rank") << "(float[1,1,1,1,1,1,1,1,1] x) => (float y) { y = Relu(x) }"
                          << "past the limit of 8";
    QTest::newRow("reshaped rank")
        << "(float[1] x) => (float y) <int64[9] s = {1,1,1,1,1,1,1,1,1}> { y = Reshape(x, s) }"
        << "past the limit of 8";
    QTest::newRow("elements") << "(float[100000, 100000] x) => (float y) { y = Relu(x) }"
                              << "limit";
    QTest::newRow("stored") << "(float[1] x) => (float y) <float[20000, 20000] w = {1}> { y = Add(x, w) }"
                            << "limit";
    QTest::newRow("filled")
        << "(float[1] x) => (float y) <int64[2] s = {16000, 16000}> { w = ConstantOfShape(s)  y = Add(x, w) }"
        << "computed numbers";
    QTest::newRow("index table") << "(float[1] x) => (float y) <int64[1] s = {1000000000}> { y = Expand(x, s) }"
                                 << "computed numbers";
    QTest::newRow("product") << "(float[1] x) => (float y) <int64[2] s = {2000, 2000}>"
                                "{ w = ConstantOfShape(s)  p = MatMul(w, w)  y = Add(x, p) }"
                             << "computed numbers";
  }

  void refuses_past_a_limit() {
    QFETCH(QString, graph);
    QFETCH(QString, cause);
    VERIFY_REFUSED(OnnxFolder().open(graph.toStdString()), cause);
  }

  void counts_nodes() {
    QCOMPARE(outputs_of(OnnxFolder().open(chain_of(10'000)), {{0, 1}})[0], (Numbers{5000, 5001}));
    VERIFY_REFUSED(OnnxFolder().open(chain_of(200'001)), "limit of 200000 nodes");
  }

  void a_function_that_calls_itself_ends() {
    onnx::ModelProto file = onnx_of("(float[2] x) => (float[2] y) { y = local.Again(x) }");
    onnx::FunctionProto& function = *file.add_functions();
    function.set_domain("local");
    function.set_name("Again");
    function.add_input("x");
    function.add_output("y");
    *function.add_node() = file.graph().node(0);
    VERIFY_REFUSED(OnnxFolder().open(file), "levels");
  }
};

LAYERSCOPE_TEST(LimitsTest)

}  // namespace layerscope::testing

#include "limits_test.moc"
