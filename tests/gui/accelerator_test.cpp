#include <QLabel>
#include <QPushButton>
#include <QSlider>
#include <QTableView>
#include <QToolButton>

#include "engine/simulate/target_file.h"
#include "gui/accelerator/box_chart.h"
#include "gui/accelerator/heat_map.h"
#include "gui/charts/xy_chart.h"
#include "tests/gui/bench.h"

namespace layerscope::gui {

class AcceleratorTest : public QObject {
  Q_OBJECT

  /// Brings the pane that holds this widget to the front of the Accelerator layout.
  template <typename Widget>
  static Widget* shown(Bench& bench, const QString& name) {
    auto* widget = dynamic_cast<Widget*>(bench.find<QWidget>(name));
    bench.find<QAction>("Accelerator")->trigger();
    QWidget* dock = widget;
    while (!dock->inherits("QDockWidget")) dock = dock->parentWidget();
    dock->raise();
    QCoreApplication::processEvents();
    return widget;
  }

  /// Waits for a simulation that is under way.
  static int64_t cycles(Bench& bench) {
    if (!bench.settles()) return -1;
    return bench.workbench.simulation() ? bench.workbench.simulation()->cycles : 0;
  }

 private slots:
  void init() { Bench::forget_sessions(); }

  void views_follow_precision_target_and_selection() {
    Bench bench;
    const auto* map = shown<HeatMap>(bench, "Core heat map");
    const auto* verdict = bench.find<QLabel>("Verdict");
    const QString before = verdict->text();
    const int64_t exact = cycles(bench);
    bench.workbench.set_network_precision(parse_precision("int8"));
    QVERIFY(cycles(bench) < exact / 2);
    QVERIFY(verdict->text().contains("fps, bound by") && verdict->text() != before);

    bench.choose("Target", "systolic-small");
    QVERIFY(bench.settles());
    QCOMPARE(map->cores().busy.size(), 12U * 14);
    const auto* table = bench.find<QTableView>("Simulated layers");
    QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, table->visualRect(table->model()->index(2, 0)).center());
    QCOMPARE(bench.workbench.shown_layer(), 2);
    QCOMPARE(map->cores().cycles, table->model()->index(2, 1).data().toLongLong());
    QCOMPARE(shown<BoxChart>(bench, "Simulated timeline")->boxes().selected, 2);
    QCOMPARE(shown<XyChart>(bench, "Simulated roofline")->series().at(0).ringed, std::vector{2});

    bench.choose("Target", "fpga-zu9eg");
    QVERIFY(bench.settles());
    QCOMPARE(table->model()->index(table->model()->rowCount() - 1, 0).data().toString(), "(total)");
  }

  void a_target_is_edited_pinned_saved_and_never_left_impossible() {
    Bench bench;
    shown<QWidget>(bench, "Target preset");
    bench.type("Cores a side", "8");
    const int64_t small = cycles(bench);
    QCOMPARE(dynamic_cast<HeatMap*>(bench.find<QWidget>("Core heat map"))->cores().rows, 8);
    bench.type("Cores a side", "0");
    QVERIFY(bench.message().contains("from 1 to 256") && cycles(bench) == small);
    bench.type("Weight buffer", "4");
    QVERIFY(bench.message().contains("\"conv1\" cannot fit") && cycles(bench) == small);

    bench.workbench.select({1});
    bench.type("Pin", "8x8x16");
    QVERIFY(cycles(bench) > small);
    const QString path = bench.folder.filePath("mine.json");
    Bench::answer_path(path);
    bench.find<QPushButton>("Save target")->click();
    QCOMPARE(std::get<CoreArray>(open_target(path.toStdString()).design).pins.at("conv2").reducing, 16);
    bench.type("Pin", " ");
    QCOMPARE(cycles(bench), small);
  }

  void tiles_play_and_a_sweep_point_becomes_the_target() {
    Bench bench;
    bench.workbench.select({0});
    const auto* scrubber = shown<QSlider>(bench, "Tile scrubber");
    QVERIFY(scrubber->maximum() >= 3);
    bench.find<QToolButton>("Play tiles")->click();
    QVERIFY(Bench::wait_for([&] { return scrubber->value() > 0; }));

    const auto* sweep = shown<XyChart>(bench, "Sweep");
    QVERIFY(Bench::wait_for([&] { return !sweep->series().empty(); }));
    const QPointF point = sweep->series()[1].points[0];
    sweep->on_click(1, 0);
    QVERIFY(bench.settles());
    QCOMPARE(std::get<CoreArray>(bench.workbench.simulation()->target.design).side, 2);
    QCOMPARE(bench.workbench.simulation()->frames_per_second, point.y());
  }

  void stepping_confirms_the_closed_form() {
    Bench bench("digits-binary");
    shown<QPushButton>(bench, "Check cycle by cycle")->click();
    const auto* result = bench.find<QLabel>("Stepped result");
    QVERIFY(Bench::wait_for([&] { return !result->text().isEmpty(); }));
    QVERIFY2(result->text().contains(QString("all %1 cycles").arg(cycles(bench))), qPrintable(result->text()));
  }
};

LAYERSCOPE_TEST(AcceleratorTest)

}  // namespace layerscope::gui

#include "accelerator_test.moc"
