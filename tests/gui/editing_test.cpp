#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QDockWidget>
#include <QLineEdit>
#include <QPushButton>
#include <QSlider>
#include <QSpinBox>
#include <QTableView>
#include <QThread>

#include "gui/layers/layer_model.h"
#include "gui/style/text.h"
#include "gui/widgets/line_label.h"
#include "tests/gui/bench.h"
#include "tests/live/models.h"

namespace layerscope::gui {

class EditingTest : public QObject {
  Q_OBJECT

  static QString asked(Bench& bench, const char* layer) {
    if (!bench.settles()) return "never settled";
    const auto& layers = bench.now().plan->recipe.layers;
    return layers.contains(layer) ? from_utf8(to_string(layers.at(layer))) : "as in the file";
  }

  static void show_model(Bench& bench, const std::shared_ptr<const Model>& model) {
    bench.workbench.session().set_model(model);
    QVERIFY(bench.settles());
  }

  static Graph one_layer() {
    Graph graph;
    const ValueId input = graph.add_input("input", {1, 4});
    graph.outputs.push_back({"output", graph.add_layer("add", "add", op::Elementwise{}, {input, input})});
    return graph;
  }

 private slots:
  void init() { Bench::forget_sessions(); }

  void edits_weights_and_activations_of_several_layers() {
    Bench bench;
    bench.click("conv2", LayerModel::kName);
    bench.choose("Activations", "int6");
    QCOMPARE(asked(bench, "conv2"), "fp32/int6");
    bench.click("conv4", LayerModel::kName, Qt::ControlModifier);
    QCOMPARE(bench.workbench.selection(), (std::vector{3, 1}));
    QCOMPARE(bench.find<QComboBox>("Activations")->currentIndex(), -1);
    bench.choose("Weights", "int3");
    QCOMPARE(asked(bench, "conv2"), "w3a6");
    QCOMPARE(asked(bench, "conv4"), "int3/fp32");
    QCOMPARE(asked(bench, "conv3"), "as in the file");
    QCOMPARE(bench.find<QTableView>("Layer table")->selectionModel()->selectedRows().size(), 2);

    bench.find<QAction>("Undo")->trigger();
    QCOMPARE(asked(bench, "conv2"), "fp32/int6");
    QCOMPARE(asked(bench, "conv4"), "as in the file");
    bench.find<QAction>("Redo")->trigger();
    QCOMPARE(asked(bench, "conv2"), "w3a6");
    QVERIFY(!bench.find<QAction>("Redo")->isEnabled());
  }

  void runs_every_type_that_it_offers() {
    Bench bench("digits", Bench::sample("digits/3-written.jpg"));
    bench.click("conv4", LayerModel::kName);
    const auto* types = bench.find<QComboBox>("Weights");
    QCOMPARE(types->count(), 4 + 32 + 1);
    for (int item = 0; item < types->count(); ++item) {
      if (types->itemText(item).isEmpty()) continue;
      bench.choose("Weights", types->itemText(item));
      bench.choose("Activations", types->itemText(item));
      QVERIFY(bench.settles());
      QCOMPARE(bench.message(), "");
      const QString shown = bench.cell("conv4", LayerModel::kPrecision).data().toString();
      QVERIFY2(shown.startsWith(types->itemData(item).toString()), qPrintable(shown));
    }
  }

  void shows_and_edits_the_shift() {
    Bench bench;
    auto* shift = bench.find<QSpinBox>("Output shift");
    bench.workbench.set_network_precision(parse_precision("fx16"));
    bench.click("conv3", LayerModel::kName);
    QVERIFY(bench.settles() && shift->isVisible());
    const int found = shift->value();
    QCOMPARE(bench.now().plan->layers[2].precision.output_shift, found);
    QTest::keyClick(shift, Qt::Key_Up);
    QCOMPARE(asked(bench, "conv3"), QString("fx16:shift=%1").arg(found + 1));
    QCOMPARE(bench.now().plan->layers[2].precision.output_shift, found + 1);
    bench.find<QAbstractButton>("Automatic shifts")->click();
    QCOMPARE(asked(bench, "conv3"), "fx16");
    QCOMPARE(shift->value(), found);
  }

  void edits_preprocessing_and_says_where_ranges_came_from() {
    Bench bench;
    const auto ranges = [&] { return bench.settles() ? bench.find<LineLabel>("Ranges")->text() : QString(); };
    QVERIFY(ranges().contains("bundled digits"));
    bench.workbench.calibrate_on_stream();
    QVERIFY(ranges().contains("of the stream"));
    QVERIFY(bench.workbench.has_unsaved_tuning());
    const auto from_stream = bench.now().plan->recipe.calibration;

    bench.type("Mean", "0.25");
    QVERIFY(bench.settles());
    QCOMPARE(bench.now().model->preprocessing.mean[0], 0.25F);
    QVERIFY(*bench.now().plan->recipe.calibration != *from_stream);
    bench.workbench.undo();
    QVERIFY(bench.settles());
    QCOMPARE(bench.find<QLineEdit>("Mean")->text(), "0.5");
    QCOMPARE(bench.now().plan->recipe.calibration, from_stream);
    bench.workbench.undo();
    QVERIFY(ranges().contains("bundled digits"));
    QVERIFY(!bench.workbench.has_unsaved_tuning());
  }

  void filters_sorts_and_copies_names_as_text() {
    Bench bench;
    auto model = std::make_shared<Model>(*testing::small_classifier());
    model->graph.layers[0].name = "=cmd()";
    model->graph.layers[1].name = "<b>second";
    show_model(bench, model);
    auto* table = bench.find<QTableView>("Layer table");
    QVERIFY(bench.cell("<b>second", 0).data(Qt::ToolTipRole).toString().contains("&lt;b&gt;second"));
    table->sortByColumn(LayerModel::kMacs, Qt::DescendingOrder);
    QCOMPARE(table->model()->index(0, 0).data(), "<b>second");

    bench.type("Layer filter", "CMD");
    table->actions().back()->trigger();
    const QStringList lines = QApplication::clipboard()->text().split('\n', Qt::SkipEmptyParts);
    QVERIFY(lines[0].startsWith("Layer\tPrecision\t"));
    QVERIFY2(lines[1].startsWith("'=cmd()\tfp32\t"), qPrintable(lines[1]));
    QVERIFY(!QApplication::clipboard()->text().contains("second"));
  }

  void compares_with_a_pinned_baseline() {
    Bench bench;
    const auto* table = bench.find<QTableView>("Layer table");
    QVERIFY(table->isColumnHidden(LayerModel::kChange));
    bench.find<QAction>("Pin baseline")->trigger();
    bench.workbench.set_network_precision(parse_precision("fp16"));
    QVERIFY(bench.settles());
    QVERIFY(!table->isColumnHidden(LayerModel::kChange));
    QVERIFY(bench.cell("conv1", LayerModel::kChange).data().toString().endsWith('%'));
    const QString figures = bench.find<LineLabel>("Figures")->text();
    QVERIFY2(figures.contains("(−50%)") && figures.contains("(was exact)"), qPrintable(figures));
    QCOMPARE(bench.cell("conv1", LayerModel::kEarlierPrecision).data(), "fp32");

    bench.workbench.set_baseline(baseline_of(bench.now(), nullptr));
    bench.workbench.set_network_precision(parse_precision("int8"));
    QVERIFY(bench.settles());
    QVERIFY(bench.cell("conv2", LayerModel::kErrorChange).data().toString().startsWith("−"));
  }

  void times_the_kernels_of_a_layer_and_uses_one() {
    Bench bench;
    bench.find<QDockWidget>("Latency pane")->raise();
    bench.click("conv2", LayerModel::kName);
    bench.choose("Latency view", "Kernels");
    auto* kernels = bench.find<QTableView>("Kernels");
    QVERIFY(Bench::wait_for([&] { return kernels->model()->rowCount() > 1; }));
    const QModelIndex slow =
        kernels->model()->match(kernels->model()->index(0, 0), Qt::DisplayRole, "reference").value(0);
    QVERIFY(slow.siblingAtColumn(1).data().toString().endsWith('s'));
    kernels->setCurrentIndex(slow);
    bench.find<QPushButton>("Use kernel")->click();
    QVERIFY(bench.settles() && bench.workbench.has_unsaved_tuning());
    QCOMPARE(bench.cell("conv2", LayerModel::kKernel).data().toString(), slow.data().toString() + " (your choice)");
    QVERIFY(slow.data(Qt::FontRole).value<QFont>().bold());
    bench.find<QPushButton>("Automatic kernel")->click();
    QVERIFY(bench.settles() && bench.now().plan->recipe.kernels.empty());
  }

  void opens_a_smaller_model_while_kernels_are_timed() {
    Bench bench;
    bench.find<QDockWidget>("Latency pane")->raise();
    bench.choose("Latency view", "Kernels");
    bench.workbench.select({static_cast<int>(bench.now().model->graph.layers.size()) - 1});
    QVERIFY(bench.settles());
    const auto small = std::make_shared<const Model>(Model{.graph = one_layer()});
    bench.workbench.session().set_model(small);
    // The new model must be the next thing that the window sees.
    while (bench.workbench.session().snapshot()->model != small) QThread::msleep(1);
    bench.find<QPushButton>("Time again")->click();
    QVERIFY(bench.settles());
    QCOMPARE(bench.workbench.selection(), std::vector{0});
  }

  void undo_stops_a_calibration() {
    Bench bench;
    const auto ranges = bench.now().plan->recipe.calibration;
    bench.workbench.calibrate_on(Bench::sample("digits"));
    bench.workbench.undo();
    QVERIFY(bench.settles());
    QVERIFY(ranges && bench.now().plan->recipe.calibration == ranges);
  }

  void a_device_that_is_gone_is_named_and_the_layer_still_runs() {
    Bench bench;
    bench.workbench.pin_kernel({1}, KernelPin{"absent"});
    QVERIFY(bench.settles() && bench.streams());
    const QString kernel = bench.cell("conv2", LayerModel::kKernel).data().toString();
    QVERIFY2(kernel.contains("not your choice") && kernel.contains("absent"), qPrintable(kernel));
  }

  void changes_kernels_and_keeps_the_tuning() {
    Bench bench("digits", Bench::sample("digits/3-written.jpg"));
    bench.workbench.set_precision({2}, parse_precision("int8"));
    bench.find<QAction>("Kernels: reference")->trigger();
    QCOMPARE(asked(bench, "conv3"), "int8");
    QVERIFY(bench.cell("conv3", LayerModel::kKernel).data().toString().startsWith("reference"));
    QCOMPARE(bench.now().top[0].label, "3");
    QVERIFY(bench.find<QAction>("Undo")->isEnabled());
  }

  void steps_and_scrubs_while_paused() {
    Bench bench;
    QVERIFY(Bench::wait_for([&] { return bench.now().past_frames > 2; }));
    bench.find<QAction>("Pause")->trigger();
    QVERIFY(Bench::wait_for([&] { return bench.now().paused; }));
    for (int step = 0; step < 3; ++step) {
      const int64_t frames = bench.now().frames;
      bench.find<QAction>("Step")->trigger();
      QVERIFY(Bench::wait_for([&] { return bench.now().frames > frames; }));
      QTest::qWait(80);
      QCOMPARE(bench.now().frames, frames + 1);
    }
    const auto newest = bench.now().frame;
    QTest::keyClick(bench.find<QSlider>("Past frames"), Qt::Key_Home);
    QVERIFY(Bench::wait_for([&] { return bench.now().frame->captured < newest->captured; }));
    bench.find<QAction>("Step")->trigger();
    QTRY_COMPARE(bench.find<QSlider>("Past frames")->value(), 1);
    QVERIFY(bench.now().frame->captured < newest->captured);
    bench.find<QAction>("Pause")->trigger();
    QVERIFY(bench.streams());
  }

  void resets_recurrent_state() {
    Bench bench;
    auto* reset = bench.find<QAction>("Reset state");
    QVERIFY(!reset->isVisible());
    show_model(bench, testing::frame_counter());
    bench.click("count", LayerModel::kName);
    const auto count = [&] {
      return bench.now().maps && bench.now().maps->layer == 1 ? bench.now().maps->values[0] : 0;
    };
    QVERIFY(Bench::wait_for([&] { return count() > 3; }));
    bench.find<QAction>("Pause")->trigger();
    QVERIFY(reset->isVisible());
    reset->trigger();
    QVERIFY(Bench::wait_for([&] { return count() == 1; }));
  }
};

LAYERSCOPE_TEST(EditingTest)

}  // namespace layerscope::gui

#include "editing_test.moc"
