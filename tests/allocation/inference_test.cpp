#include <QTemporaryDir>

#include "engine/execute/executor.h"
#include "engine/platform/files.h"
#include "engine/workflow/setup.h"
#include "tests/allocation/allocation_counter.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class InferenceTest : public QObject {
  Q_OBJECT

  static constexpr const char* kManyKinds = R"({"version": 1, "inputs": {"image": [1, 3, 24, 24]}, "layers": [
    {"type": "conv", "name": "stem", "outputs": 32, "kernel": 3, "stride": 2, "padding": 1, "activation": "relu"},
    {"type": "conv", "outputs": 32, "kernel": 3, "padding": 1, "activation": "relu"},
    {"type": "conv", "outputs": 64, "kernel": 1, "activation": "hard_swish"},
    {"type": "conv", "name": "spatial", "outputs": 64, "kernel": 3, "padding": 1, "groups": "depthwise"},
    {"type": "global_average_pool"},
    {"type": "conv", "outputs": 64, "kernel": 1, "activation": "sigmoid"},
    {"type": "multiply", "with": "spatial"},
    {"type": "conv", "outputs": 32, "kernel": 1},
    {"type": "add", "with": "stem"},
    {"type": "lrn"},
    {"type": "concat", "with": "stem"},
    {"type": "upsample", "scale": 2},
    {"type": "max_pool", "kernel": 6},
    {"type": "reshape", "shape": [1, 64, 16]},
    {"type": "lstm", "outputs": 16, "steps": "last"},
    {"type": "dense", "outputs": 10},
    {"type": "softmax"}]})";

 private slots:
  void the_counter_sees_allocations() {
    const int64_t before = allocation_count();
    const QByteArray bytes(1000, 'x');
    QVERIFY(allocation_count() > before);
  }

  void a_run_allocates_nothing_data() {
    QTest::addColumn<QString>("precision");
    for (const char* name : {"fp32", "bf16", "fx16", "int8", "w4a4", "binary"}) QTest::newRow(name) << name;
  }

  void a_run_allocates_nothing() {
    QFETCH(QString, precision);
    const QTemporaryDir folder;
    ModelOptions options;
    options.model = folder.filePath("network.json").toStdString();
    options.precision = parse_precision(precision.toStdString());
    write_file(options.model, kManyKinds);
    const Setup setup = open_setup(options);
    for (const EngineOptions& engine : {EngineOptions{1}, EngineOptions{2}, EngineOptions{2, "reference"}}) {
      Executor executor(Planner(setup.model, engine).plan(setup.recipe));
      // The first run starts the threads.
      executor.run();
      const int64_t before = allocation_count();
      for (int run = 0; run < 3; ++run) executor.run();
      const int64_t allocations = allocation_count() - before;
      QVERIFY2(allocations == 0, concatenate(allocations, " on ", engine.threads, " threads ", engine.plugin).c_str());
    }
  }
};

LAYERSCOPE_TEST(InferenceTest)

}  // namespace layerscope::testing

#include "inference_test.moc"
