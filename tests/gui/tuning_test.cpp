#include <QComboBox>
#include <QDir>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QTableView>

#include "gui/charts/xy_chart.h"
#include "gui/style/text.h"
#include "gui/tuning/difference_maps.h"
#include "gui/tuning/range_histogram.h"
#include "gui/widgets/line_label.h"
#include "tests/gui/bench.h"

namespace layerscope::gui {

class TuningPanesTest : public QObject {
  Q_OBJECT

  static void press(const Bench& bench, const char* button) {
    QTest::mouseClick(bench.find<QPushButton>(button), Qt::LeftButton);
  }

  static int conv2(const Bench& bench) {
    const std::vector<Layer>& layers = bench.now().model->graph.layers;
    return static_cast<int>(std::ranges::find(layers, "conv2", &Layer::name) - layers.begin());
  }

  static bool run_at(Bench& bench, const char* precision) {
    bench.window.layouts().show_task(Task::Tune);
    bench.workbench.set_network_precision(parse_precision(precision));
    return bench.settles();
  }

 private slots:
  void init() { Bench::forget_sessions(); }

  void fits_weights_after_a_change_without_a_step_to_undo() {
    Bench bench;
    QVERIFY(run_at(bench, "w4a8"));
    QVERIFY(Bench::wait_for([&] { return bench.now().plan->recipe.fitted.contains("conv2"); }));
    QVERIFY(bench.settles());
    bench.workbench.undo();
    QVERIFY(bench.settles());
    QVERIFY(bench.now().plan->recipe.layers.empty());
  }

  void a_dragged_range_clips_and_the_diagnosis_undoes_it() {
    Bench bench;
    QVERIFY(run_at(bench, "int8"));
    bench.workbench.select({conv2(bench)});
    auto* maps = bench.find<DifferenceMaps>("Difference maps");
    QVERIFY(Bench::wait_for([&] { return !maps->order().empty(); }));
    const std::vector<double> errors = bench.now().comparison->channel_errors;
    QCOMPARE(errors[maps->order().front()], std::ranges::max(errors));
    QVERIFY(bench.now().comparison->cosine > 0.99);

    auto* histogram = bench.find<RangeHistogram>("Histogram");
    histogram->repaint();
    const Format format = bench.now().plan->layers[conv2(bench)].output_format;
    float high = 0;
    for (size_t channel = 0; channel < format.scales.size(); ++channel)
      high = std::max(high, format.real_of(format.highest, channel));
    QTest::mousePress(histogram, Qt::LeftButton, {}, histogram->point_of(high));
    QTest::mouseMove(histogram, histogram->point_of(high / 25));
    QTest::mouseRelease(histogram, Qt::LeftButton, {}, histogram->point_of(high / 25));
    QVERIFY(bench.settles());
    QVERIFY(bench.now().plan->recipe.ranges.contains("0:conv2"));
    QVERIFY(Bench::wait_for([&] { return bench.now().comparison->clipped_share > 0.01; }));

    press(bench, "Diagnose");
    QVERIFY(bench.settles());
    const QAbstractItemModel& rows = *bench.find<QTableView>("Diagnosis")->model();
    QCOMPARE(rows.index(0, 0).data().toString(), "conv2");
    QCOMPARE(rows.index(0, 2).data().toString(), "clipping");
    press(bench, "Apply fix");
    QVERIFY(bench.settles());
    QVERIFY(bench.now().plan->recipe.ranges.empty());
  }

  void a_click_on_the_front_applies_its_recipe() {
    Bench bench;
    QVERIFY(run_at(bench, "fp32"));
    bench.choose("Objective", "Least size");
    press(bench, "Tune");
    QVERIFY(bench.settles());
    const auto size = [&] {
      double bytes = 0;
      for (const PlannedLayer& layer : bench.now().plan->layers) bytes += static_cast<double>(layer.weight_bytes);
      return bytes;
    };
    auto* chart = bench.find<XyChart>("Front");
    const QPolygonF points = chart->series().at(0).points;
    QVERIFY(size() < points.back().x() / 3);
    chart->on_click(0, 0);
    QVERIFY(bench.settles());
    QCOMPARE(size(), points.front().x());
  }

  void scores_a_folder_and_lists_what_flipped() {
    Bench bench;
    for (int digit = 0; digit < 10; ++digit) {
      const QString folder = bench.folder.filePath(QString("set/%1").arg(digit));
      QVERIFY(QDir().mkpath(folder));
      QVERIFY(QFile::copy(Bench::sample(QString("digits/%1-written.jpg").arg(digit)), folder + "/a.jpg"));
    }
    QVERIFY(run_at(bench, "binary"));
    QVERIFY(bench.settles());
    QVERIFY(Bench::wait_for(
        [&] { return bench.find<LineLabel>("Live agreement")->text().startsWith("Agrees with fp32 on"); }));
    Bench::answer_path(bench.folder.filePath("set"));
    press(bench, "Evaluate a folder");
    QVERIFY(bench.settles());
    const int flipped = bench.find<QListWidget>("Flipped pictures")->count();
    QVERIFY(flipped > 0);
    QVERIFY(bench.find<QLabel>("Scores")->text().contains(QString("%1 of 10 pictures flipped").arg(flipped)));
    QVERIFY(bench.workbench.scores() != nullptr);
  }
};

LAYERSCOPE_TEST(TuningPanesTest)

}  // namespace layerscope::gui

#include "tuning_test.moc"
