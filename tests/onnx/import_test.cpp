#include "engine/load/load_model.h"
#include "engine/platform/files.h"
#include "tests/onnx/onnx_folder.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class ImportTest : public QObject {
  Q_OBJECT

  OnnxFolder folder_;

  Numbers result_of(const std::string& graph, const Numbers& input) const {
    return outputs_of(folder_.open(graph), {input})[0];
  }

  static QString kernels_of(const Plan& plan) {
    QString kernels;
    for (const Step& step : plan.steps) kernels += QString::fromStdString(step.kernel + "; ");
    return kernels;
  }

 private slots:
  void binds_a_free_batch_and_folds_shape_arithmetic() {
    const onnx::ModelProto file = onnx_of(R"((float[N, 2, 3] x) => (float[N, 6] y)
        <int64[1] first = {0}, int64[1] rest = {-1}> {
          sizes = Shape(x)  batch = Gather(sizes, first)  shape = Concat<axis = 0>(batch, rest)  y = Reshape(x, shape) })");
    const auto model = folder_.open(file, {.batch = 4});
    QVERIFY(model->free_batch);
    QCOMPARE(model->graph.layers.size(), 1);
    QCOMPARE(model->graph.shape(model->graph.outputs[0].value), (Shape{4, 6}));
  }

  void runs_singly_if_the_batch_is_baked_in() {
    const auto model = folder_.open(
        onnx_of("(float[N, 2, 3] x) => (float[1, 6] y) <int64[2] shape = {1, 6}> { y = Reshape(x, shape) }"),
        {.batch = 8});
    QVERIFY(!model->free_batch);
    QCOMPARE(model->graph.shape(model->graph.inputs[0].value), (Shape{1, 2, 3}));
  }

  void asks_for_free_sizes_that_it_cannot_guess() {
    const onnx::ModelProto file = onnx_of("(float[N, T] x) => (float[N, T] y) { y = Relu(x) }");
    VERIFY_REFUSED(folder_.open(file), "--input-shape x=1,?");
    QCOMPARE(folder_.open(file, {{{"x", {2, 5}}}})->graph.shape(0), (Shape{2, 5}));
  }

  void lists_every_unsupported_node_at_once() {
    const QString refusal = refusal_of(
        [&] { folder_.open("(float[2] x) => (float[2] y) { a = Acos(x)  b = Relu(a)  y = my.domain.Twist(b) }"); });
    QVERIFY2(refusal.contains("Acos \"Acos_0\"") && refusal.contains("my.domain.Twist"), qPrintable(refusal));
    QVERIFY(!refusal.contains("Relu"));
  }

  void reads_clip_bounds_from_attributes_and_inputs() {
    const auto old = folder_.open(onnx_of("(float[2] x) => (float[2] y) { y = Clip<min = 0.0, max = 6.0>(x) }", 10));
    QCOMPARE(outputs_of(old, {{-1, 7}})[0], (Numbers{0, 6}));
    QCOMPARE(
        result_of("(float[2] x) => (float[2] y) <float a = {0}, float b = {6}> { c = Identity(b)  y = Clip(x, a, c) }",
                  {-1, 7}),
        (Numbers{0, 6}));
  }

  void reduces_only_along_the_axes_of_its_second_input() {
    const auto mean = [&](const std::string& axes) {
      const std::string graph =
          "(float[2, 2] x) => (float[2] y) <int64[1] axes = {" + axes + "}> { y = ReduceMean<keepdims = 0>(x, axes) }";
      return outputs_of(folder_.open(onnx_of(graph, 18)), {{1, 3, 5, 7}})[0];
    };
    QCOMPARE(mean("0"), (Numbers{3, 5}));
    QCOMPARE(mean("-1"), (Numbers{2, 6}));
    VERIFY_REFUSED(
        folder_.open(onnx_of("(float[2, 2] x, int64[1] axes) => (float[2] y) { y = ReduceMean(x, axes) }", 18)),
        "ReduceMean");
  }

  void names_unnamed_nodes_alike_each_time() {
    const auto names = [&] {
      const auto model = folder_.open("(float[2] x) => (float[2] y) { a = Exp(x)  b = Softmax(a)  y = Softmax(b) }");
      std::vector<std::string> list;
      for (const Layer& layer : model->graph.layers) list.push_back(layer.name);
      return list;
    };
    QCOMPARE(names(), (std::vector<std::string>{"Exp_0", "Softmax_1", "Softmax_2"}));
    QCOMPARE(names(), names());
  }

  void standardises_weights_ahead_of_time() {
    const auto model = folder_.open(R"((float[1, 2] x) => (float[1, 1] y)
        <float[1, 1, 2] w = {3, 7}, float[1] one = {1}, float[1] zero = {0}, int64[2] shape = {2, 1}> {
          s = BatchNormalization<training_mode = 1, epsilon = 0.0>(w, one, zero, zero, one)
          m = Reshape(s, shape)  y = MatMul(x, m) })");
    QCOMPARE(model->graph.layers.size(), 1);
    QCOMPARE(outputs_of(model, {{1, 10}})[0], Numbers{9});
  }

  void quantised_files_run_on_integers() {
    const auto model = folder_.open(R"((float[1, 2] x) => (float[1, 2] y)
        <float s = {0.5}, uint8 z = {3}, int8[2, 2] w = {1, 2, 3, -4}, float[2] ws = {0.25, 0.5}, int8[2] wz = {0, 0}> {
          q = QuantizeLinear(x, s, z)  d = DequantizeLinear(q, s, z)  m = DequantizeLinear<axis = 1>(w, ws, wz)
          p = MatMul(d, m)  r = QuantizeLinear(p, s, z)  y = DequantizeLinear(r, s, z) })");
    const QString kernels = kernels_of(*plan_of(model));
    QVERIFY2(kernels.contains("dense int"), qPrintable(kernels));
    QCOMPARE(outputs_of(model, {{2.1F, 2.9F}})[0], (Numbers{3, -1.5F}));
  }

  void signs_run_on_popcounts() {
    const auto model = folder_.open(R"((float[1, 3] x) => (float[1, 2] y)
        <float one = {1}, float half = {0.5}, float[3, 2] w = {0.1, -2, 0, 3, -1, 4}> {
          a = qonnx.custom_op.general.BipolarQuant(x, one)  b = onnx.brevitas.BipolarQuant(w, half)  y = MatMul(a, b) })");
    const QString kernels = kernels_of(*plan_of(model));
    QVERIFY2(kernels.contains("popcount"), qPrintable(kernels));
    QCOMPARE(outputs_of(model, {{0, 5, -1}})[0], (Numbers{1.5F, -0.5F}));
  }

  void quant_data() {
    QTest::addColumn<QString>("node");
    QTest::addColumn<Numbers>("expected");
    QTest::newRow("signed") << "Quant<signed = 1, narrow = 0>(x, one, zero, three)" << Numbers{-4, 0, 2, 3};
    QTest::newRow("narrow") << "IntQuant<signed = 1, narrow = 1>(x, one, zero, three)" << Numbers{-3, 0, 2, 3};
    QTest::newRow("narrow unsigned") << "Quant<signed = 0, narrow = 1>(x, one, zero, three)" << Numbers{0, 0, 2, 6};
    QTest::newRow("odd zero point") << "Quant<signed = 0, narrow = 0>(x, one, one, three)" << Numbers{-1, 1, 1, 6};
    QTest::newRow("floor") << "Quant<narrow = 0, rounding_mode = \"FLOOR\">(x, one, zero, three)"
                           << Numbers{-4, 0, 1, 3};
    QTest::newRow("one bit") << "Quant<signed = 1>(x, three, zero, one)" << Numbers{-3, 3, 3, 3};
    QTest::newRow("truncation") << "Trunc(x, one, zero, three, one)" << Numbers{-3, 0, 0, 2};
  }

  void quant() {
    QFETCH(QString, node);
    QFETCH(Numbers, expected);
    QCOMPARE(result_of("(float[4] x) => (float[4] y) <float zero = {0}, float one = {1}, float three = {3}>"
                       "{ y = qonnx.custom_op.general." +
                           node.toStdString() + " }",
                       {-9, 0.5F, 1.5F, 9}),
             expected);
  }

  void a_relu_between_equal_roundings_joins_its_product() {
    const auto model = folder_.open(R"((float[1, 2] x) => (float[1, 2] y) <float[2, 2] w = {1, 2, 3, -4}> {
          p = MatMul(x, w)  h = Cast<to = 10>(p)  r = Relu(h)  y = Cast<to = 1>(r) })");
    QCOMPARE(model->graph.layers.size(), 1);
    QCOMPARE(outputs_of(model, {{4097, 4096}})[0], (Numbers{16384, 0}));
  }

  void a_scale_for_each_channel_may_be_spelled_out() {
    const auto model = folder_.open(R"((float[1, 2] x) => (float[1, 2] y)
        <float[2] s = {0.5, 4}, float[2] z = {1, 3}, float one = {1}, uint8 zero = {0}> {
          a = Div(x, s)  b = Round(a)  c = Add(b, z)  q = QuantizeLinear(c, one, zero)  d = DequantizeLinear(q, one, zero)
          e = Sub(d, z)  y = Mul(e, s) })");
    const Graph& graph = model->graph;
    QCOMPARE(graph.values[graph.layers[0].outputs[0]].given_format, Format::integer(0, 255, {0.5F, 4}, {1, 3}, 1));
    QCOMPARE(outputs_of(model, {{0.75F, -99}})[0], (Numbers{1, -12}));
  }

  void names_what_is_wrong_with_a_file() {
    const std::string whole = onnx_of("(float[2] x) => (float[2] y) { y = Relu(x) }").SerializeAsString();
    const auto open_bytes = [&](const std::string& bytes) {
      write_file(folder_.path(), bytes);
      load_model(folder_.path());
    };
    VERIFY_REFUSED(open_bytes(whole.substr(0, whole.size() / 2)), "truncated");
    VERIFY_REFUSED(open_bytes("version https://git-lfs.github.com/spec/v1"), "git lfs pull");
    VERIFY_REFUSED(folder_.open(onnx_of("(float[2] x) => (float[2] y) { y = Relu(x) }", 6)), "opset 6");
    VERIFY_REFUSED(folder_.open("(float[2] x) => (float[2] y) { y = Relu(z) }"), "the tensor \"z\"");
    VERIFY_REFUSED(folder_.open("(float[2] x) => (float[2] y) { a = Add(x, y)  y = Relu(a) }"), "cycle");
    VERIFY_REFUSED(folder_.open("(float[2] x) => (float[2] y) <float[2] w = {1}> { y = Add(x, w) }"), "holds 4 bytes");
  }
};

LAYERSCOPE_TEST(ImportTest)

}  // namespace layerscope::testing

#include "import_test.moc"
