#include <QRegularExpression>
#include <cmath>
#include <set>

#include "engine/onnx/file/read_tensor.h"
#include "engine/onnx/lower/operators.h"
#include "engine/platform/files.h"
#include "tests/onnx/onnx_folder.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

namespace fs = std::filesystem;

/// One of ONNX's own examples: a model, its inputs and its outputs.
class NodeCase {
 public:
  explicit NodeCase(fs::path folder) : folder_(std::move(folder)) {
    file_.ParseFromString(read_file(folder_ / "model.onnx"));
  }

  int input_count() const { return file_.graph().input_size(); }

  /// Feeds the first inputs and stores the others in the file, as real models store shapes and weights. Returns what is
  /// wrong with the outputs, or nothing.
  std::string run(int fed, const OnnxFolder& scratch) const {
    onnx::ModelProto file = file_;
    for (int index = fed; index < input_count(); ++index) {
      if (!file.graph().input(index).type().has_tensor_type()) continue;
      *file.mutable_graph()->add_initializer() = tensor("input", index);
      file.mutable_graph()->mutable_initializer()->rbegin()->set_name(file.graph().input(index).name());
    }
    const std::shared_ptr<const Model> model = scratch.open(file, empty_inputs(fed));
    std::vector<Numbers> inputs(fed);
    for (int index = 0; index < fed; ++index) {
      inputs[index] = operand("input", index).reals();
      // CastLike's second input, of which only the type counts, is smaller than declared.
      inputs[index].resize(element_count(model->graph.shape(model->graph.inputs[index].value)));
    }
    const std::vector<Numbers> outputs = outputs_of(model, inputs);
    for (int index = 0; index < std::ssize(outputs); ++index) {
      const onnx_import::Operand expected = operand("output", index);
      const Shape& shape = model->graph.shape(model->graph.outputs[index].value);
      if (shape != expected.shape) return "the shape " + to_string(shape);
      const Numbers wanted = expected.reals();
      for (size_t at = 0; at < wanted.size(); ++at) {
        if (!is_close(outputs[index][at], wanted[at], expected.type))
          return concatenate(outputs[index][at], " for ", wanted[at]);
      }
    }
    return {};
  }

  /// Whether the refusal names an operator and its node, or else the port or opset that is to blame.
  static bool is_named_in(const QString& refusal) {
    static const QRegularExpression kNaming(R"re(\n  [\w.]+ "|its input "|its output "|gives "|uses opset)re");
    return refusal.contains(kNaming);
  }

 private:
  /// A declared size of 0 counts as free, so it is given as `run` would give it.
  InputBinding empty_inputs(int fed) const {
    InputBinding binding;
    for (int index = 0; index < fed; ++index) {
      const onnx::ValueInfoProto& port = file_.graph().input(index);
      if (!port.type().has_tensor_type()) continue;
      const onnx::TensorProto stored = tensor("input", index);
      const Shape shape(stored.dims().begin(), stored.dims().end());
      if (element_count(shape) == 0) binding.shapes[port.name()] = shape;
    }
    return binding;
  }

  /// ONNX's own tolerance. The cases truncate to bfloat16, where ONNX has since come to round.
  static bool is_close(float got, float wanted, onnx_import::ElementType type) {
    const float share = type == onnx_import::ElementType::BFloat16 ? 1.0F / 128 : 1e-3F;
    return got == wanted || (std::isnan(got) && std::isnan(wanted)) ||
           std::abs(got - wanted) <= 1e-7F + share * std::abs(wanted);
  }

  onnx::TensorProto tensor(const char* role, int index) const {
    onnx::TensorProto stored;
    stored.ParseFromString(read_file(folder_ / "test_data_set_0" / concatenate(role, '_', index, ".pb")));
    // The cases keep bfloat16 numbers in tensors of type uint16.
    const auto& ports = role == std::string_view("input") ? file_.graph().input() : file_.graph().output();
    stored.set_data_type(ports[index].type().tensor_type().elem_type());
    return stored;
  }

  onnx_import::Operand operand(const char* role, int index) const {
    return onnx_import::read_tensor(tensor(role, index), {});
  }

  fs::path folder_;
  onnx::ModelProto file_;
};

/// Cases of ONNX 1.17 whose stored result is no standard. The casts are out of range, which ONNX leaves undefined. The
/// products wrap instead of saturating, and the average counts cells beyond the padding; ONNX Runtime does neither.
bool has_unsound_result(const QString& name) {
  static const QRegularExpression kUnsound(
      "^test_(cast_FLOAT(16)?_to_U?INT4|qlinearmatmul_.D_int8_float..|"
      "averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True)$");
  return name.contains(kUnsound);
}

class NodeTest : public QObject {
  Q_OBJECT

 private slots:
  void each_case_passes_or_is_refused_by_name() {
    const OnnxFolder scratch;
    int cases = 0;
    int passed = 0;
    QStringList faults;
    for (const fs::directory_entry& entry : fs::directory_iterator(LAYERSCOPE_ONNX_NODE_TESTS)) {
      const NodeCase example(entry.path());
      const QString name = QString::fromStdString(entry.path().filename().string());
      if (has_unsound_result(name)) continue;
      bool has_run = false;
      QString refusal;
      for (const int fed : std::set{example.input_count(), std::min(example.input_count(), 1), 0}) {
        std::string wrong;
        const QString message = refusal_of([&] { wrong = example.run(fed, scratch); });
        if (!wrong.empty()) faults << QString("%1 with %2 inputs gave %3").arg(name).arg(fed).arg(wrong.c_str());
        if (!message.isEmpty() && !NodeCase::is_named_in(message)) faults << name + ": " + message;
        // With nothing fed, the importer computes the result and no layer runs.
        if (fed == 0 && example.input_count() > 0) continue;
        has_run = has_run || message.isEmpty();
        if (refusal.isEmpty()) refusal = message;
      }
      if (!has_run && qEnvironmentVariableIsSet("LAYERSCOPE_LIST_REFUSALS")) qInfo() << name << refusal;
      ++cases;
      passed += has_run ? 1 : 0;
    }
    for (const QString& fault : faults) qWarning().noquote() << fault;
    QCOMPARE(faults.size(), 0);
    qInfo("%d of %d cases pass; the others are refused", passed, cases);
    QVERIFY(passed >= 600);
  }

  void the_manual_lists_every_operator() {
    const std::string manual = read_file(LAYERSCOPE_ONNX_MANUAL);
    for (const auto& entry : onnx_import::operators()) {
      const std::string type = entry.first.substr(entry.first.rfind('.') + 1);
      QVERIFY2(manual.find('`' + type + '`') != std::string::npos, type.c_str());
    }
  }
};

LAYERSCOPE_TEST(NodeTest)

}  // namespace layerscope::testing

#include "node_test.moc"
