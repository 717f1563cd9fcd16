#include <onnx/checker.h>

#include "engine/execute/calibrator.h"
#include "engine/export/export_onnx.h"
#include "engine/load/load_model.h"
#include "engine/platform/files.h"
#include "tests/onnx/onnx_folder.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

/// What an exported file holds. tests/pipeline has what it computes.
class WrittenFileTest : public QObject {
  Q_OBJECT

  OnnxFolder folder_;
  std::shared_ptr<const Model> model_ = folder_.open(R"((float[1, 3] x) => (float[1, 2] y)
      <float[3, 2] w = {1, -2, 3, 0.5, -1, 4}> { y = MatMul(x, w) })");

  ExportSummary export_at(const QString& precision, std::optional<OnnxDialect> dialect = {}) const {
    Planner planner(model_, {.threads = 1});
    Calibrator calibrator(planner);
    std::ranges::copy(Numbers{-1, 2, 3}, calibrator.input().begin());
    calibrator.observe();
    const Recipe recipe{{{model_->graph.layers[0].name, parse_precision(precision.toStdString())}},
                        calibrator.finish("one sample")};
    return export_onnx(*model_, recipe, folder_.path("out.onnx"), dialect);
  }

  onnx::ModelProto written() const {
    onnx::ModelProto file;
    file.ParseFromString(read_file(folder_.path("out.onnx")));
    return file;
  }

 private slots:
  void packs_weights_at_the_lowest_opset_data() {
    QTest::addColumn<int>("opset");
    QTest::addColumn<int>("bytes");
    QTest::newRow("fp32") << 13 << 24;
    QTest::newRow("fp16") << 13 << 12;
    QTest::newRow("fx16") << 21 << 12;
    QTest::newRow("int8") << 13 << 6;
    QTest::newRow("int6") << 13 << 6;
    QTest::newRow("w4a8") << 21 << 3;
    QTest::newRow("int4/fp32") << 21 << 3;
    QTest::newRow("int2") << 25 << 2;
  }

  void packs_weights_at_the_lowest_opset() {
    QFETCH(int, opset);
    QFETCH(int, bytes);
    QCOMPARE(export_at(QTest::currentDataTag()).dialect, OnnxDialect::Standard);
    const onnx::ModelProto file = written();
    QCOMPARE(file.opset_import_size(), 1);
    QCOMPARE(file.opset_import(0).version(), opset);
    QCOMPARE(file.ir_version(), (std::map<int, int>{{13, 7}, {21, 10}, {25, 13}}.at(opset)));
    const auto& tensors = file.graph().initializer();
    const auto weights = std::find_if(tensors.begin(), tensors.end(), [](const onnx::TensorProto& tensor) {
      return Shape(tensor.dims().begin(), tensor.dims().end()) == Shape{2, 3};
    });
    QVERIFY(weights != tensors.end());
    QCOMPARE(weights->raw_data().size(), bytes);
    // The installed checker throws at a fault, and knows no newer opset.
    if (opset == 13) onnx::checker::check_model(file);
  }

  void a_layer_keeps_the_name_that_it_shares_with_a_port() {
    Model model = *model_;
    model.graph.layers[0].name = model.graph.outputs[0].name;
    export_onnx(model, {}, folder_.path("out.onnx"));
    const auto again = load_model(folder_.path("out.onnx"));
    QCOMPARE(again->graph.layers[0].name, "y");
    QCOMPARE(again->graph.outputs[0].name, "y");
  }

  void signs_need_qonnx() {
    QCOMPARE(export_at("binary").dialect, OnnxDialect::Qonnx);
    const std::string before = read_file(folder_.path("out.onnx"));
    VERIFY_REFUSED(export_at("binary", OnnxDialect::Standard), "QONNX");
    QCOMPARE(read_file(folder_.path("out.onnx")), before);
  }

  void keeps_preprocessing_and_labels() {
    Model model = *model_;
    model.labels = {"a \"quoted\" name", "two\nlines"};
    model.label_ids = {"", "n02"};
    model.preprocessing = {Preprocessing::Fit::Squash,
                           0.95,
                           Preprocessing::Filter::Bicubic,
                           Preprocessing::ChannelOrder::Bgr,
                           true,
                           127.5F,
                           {0.485F, 1e-7F, -3},
                           {0.229F, 1, 2}};
    export_onnx(model, {}, folder_.path("out.onnx"));
    const auto again = load_model(folder_.path("out.onnx"));
    QVERIFY(again->preprocessing == model.preprocessing);
    QCOMPARE(again->labels, model.labels);
    QCOMPARE(again->label_ids, model.label_ids);
  }
};

LAYERSCOPE_TEST(WrittenFileTest)

}  // namespace layerscope::testing

#include "written_file_test.moc"
