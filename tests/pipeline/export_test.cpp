#include <QTemporaryDir>

#include "engine/export/export_onnx.h"
#include "engine/load/load_model.h"
#include "tests/pipeline/layer_examples.h"
#include "tests/pipeline/random_network.h"
#include "tests/pipeline/trial.h"
#include "tests/support/suite.h"

namespace layerscope::pipeline {

class ExportTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;
  int faults_ = 0;

  /// Exports in both dialects and imports again. Only a file that comes with a note may give other bits.
  void check_round_trip(const std::string& title, const std::shared_ptr<const Model>& model,
                        const std::vector<std::string>& precisions) {
    if (!model->graph.states.empty()) return;
    const Trial trial(model);
    const Recipe recipe = precisions.empty() ? Recipe() : trial.recipe(precisions);
    const Results ours = trial.run(recipe);
    const std::string path = folder_.filePath("export.onnx").toStdString();
    for (const std::optional<OnnxDialect> dialect : {std::optional<OnnxDialect>(), std::optional(OnnxDialect::Qonnx)}) {
      std::string fault;
      const QString refusal = testing::refusal_of([&] {
        const ExportSummary summary = export_onnx(*model, recipe, path, dialect);
        const Results back = Trial(load_model(path)).run(Recipe());
        if (back.values == ours.values || !summary.notes.empty()) return;
        fault = concatenate(closeness(back.values, ours.values), " dB", steps_of(*ours.plan), "\nbecame",
                            steps_of(*back.plan));
      });
      if (fault.empty() && refusal.isEmpty()) continue;
      std::string names;
      for (const std::string& precision : precisions) names += ' ' + precision;
      qWarning("%s at%s: %s%s", title.c_str(), names.c_str(), qPrintable(refusal), fault.c_str());
      ++faults_;
      return;
    }
  }

 private slots:
  void init() { faults_ = 0; }

  void every_layer_kind_comes_back() {
    for (const LayerExample& example : layer_examples()) {
      const auto model = between_products(example);
      if (example.name.find("clipped") != std::string::npos) {
        VERIFY_REFUSED(export_onnx(*model, {}, folder_.filePath("clipped.onnx").toStdString()), "activations");
        continue;
      }
      for (const char* precision : {"fp32", "fp16", "int8", "binary"}) {
        check_round_trip(example.name, model, {precision});
      }
    }
    QCOMPARE(faults_, 0);
  }

  void mixed_precisions_come_back() {
    for (unsigned seed = 0; seed < 40; ++seed) {
      RandomNetwork network(seed, false);
      std::vector<std::string> precisions(network.pick({1, 2, 3, 7}));
      for (std::string& precision : precisions) {
        precision =
            network.pick({"int8", "int8", "int8:pow2", "fx16", "int12", "w4a6", "int2", "w1a4", "binary", "fp32"});
      }
      check_round_trip(concatenate("seed ", seed), network.model(), precisions);
    }
    QCOMPARE(faults_, 0);
  }

  void a_file_s_own_formats_come_back() {
    for (unsigned seed = 0; seed < 30; ++seed) {
      check_round_trip(concatenate("seed ", seed), RandomNetwork(seed, true).model(), {});
    }
    QCOMPARE(faults_, 0);
  }
};

LAYERSCOPE_TEST(ExportTest)

}  // namespace layerscope::pipeline

#include "export_test.moc"
