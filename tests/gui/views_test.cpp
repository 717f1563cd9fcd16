#include <QAbstractButton>
#include <QApplication>
#include <QDockWidget>
#include <QTableView>
#include <cmath>

#include "gui/charts/xy_chart.h"
#include "gui/graph/graph_view.h"
#include "gui/layers/layer_model.h"
#include "gui/maps/derived_maps.h"
#include "gui/maps/map_grid.h"
#include "gui/style/text.h"
#include "gui/widgets/line_label.h"
#include "tests/gui/bench.h"
#include "tests/live/models.h"

namespace layerscope::gui {

class ViewsTest : public QObject {
  Q_OBJECT

  static void raise(Bench& bench, const QString& pane) {
    bench.find<QDockWidget>(pane + " pane")->raise();
    QTest::qWait(20);
  }

  /// The first point of a widget for which `describe` gives text that starts with `start`.
  static std::optional<QPoint> point_of(const Canvas& canvas, const QString& start) {
    for (int y = 0; y < canvas.height(); y += 3) {
      for (int x = 0; x < canvas.width(); ++x) {
        if (canvas.describe({x, y}).startsWith(start)) return QPoint(x, y);
      }
    }
    return std::nullopt;
  }

 private slots:
  void init() { Bench::forget_sessions(); }

  void fits_every_task_on_a_small_screen() {
    Bench bench;
    for (const Task task : {Task::Tune, Task::Accelerator, Task::Live}) {
      bench.window.layouts().show_task(task);
      QTest::qWait(20);
      const QSize least = bench.window.minimumSizeHint();
      QVERIFY2(least.width() <= 1366 && least.height() <= 700, kTaskNames[static_cast<size_t>(task)]);
    }
    QVERIFY(bench.find<QWidget>("Live picture")->isVisible());
  }

  void panes_rest_behind_tabs_and_keep_their_room() {
    Bench bench;
    const auto shows = [&](const QString& pane) {
      return bench.find<QDockWidget>(pane + " pane")->widget()->isVisible();
    };
    QVERIFY(shows("Core array") && !shows("Latency"));
    const QSize room = bench.find<QDockWidget>("Core array pane")->size();
    raise(bench, "Latency");
    QVERIFY(shows("Latency") && !shows("Core array"));
    QCOMPARE(bench.find<QDockWidget>("Latency pane")->size(), room);
    for (const Task task : {Task::Accelerator, Task::Live}) bench.window.layouts().show_task(task);
    QTRY_VERIFY(shows("Latency") && !shows("Core array"));
    bench.find<QDockWidget>("Core array pane")->setFloating(true);
    QTRY_VERIFY(shows("Latency"));
    QTRY_VERIFY(shows("Core array"));
  }

  void a_saved_layout_does_not_widen_the_window() {
    QJsonObject saved;
    {
      Bench bench;
      for (const Task task : {Task::Tune, Task::Accelerator, Task::Live}) {
        bench.window.layouts().show_task(task);
        QTest::qWait(20);
      }
      saved = bench.window.layouts().save();
    }
    Bench bench;
    bench.window.layouts().restore(saved);
    for (const Task task : {Task::Tune, Task::Accelerator, Task::Live}) {
      bench.window.layouts().show_task(task);
      QTest::qWait(20);
      QCOMPARE(bench.window.size(), QSize(1366, 768));
    }
  }

  void finding_a_layer_brings_the_table_to_the_front() {
    Bench bench;
    raise(bench, "Graph");
    bench.find<QAction>("Find a layer")->trigger();
    auto* words = bench.find<QWidget>("Layer filter");
    QTRY_VERIFY(words->isVisible());
    QCOMPARE(bench.window.focusWidget(), words);
  }

  void shares_one_selection_between_graph_table_and_timeline() {
    Bench bench;
    raise(bench, "Graph");
    auto* graph = bench.find<GraphView>("Network graph");
    QTest::mouseClick(graph->viewport(), Qt::LeftButton, {}, graph->place_of(3).center().toPoint());
    QCOMPARE(bench.workbench.selection(), std::vector{3});
    const auto rows = bench.find<QTableView>("Layer table")->selectionModel()->selectedRows();
    QCOMPARE(rows.value(0).data(), "conv4");
    const double width = graph->place_of(3).width();
    graph->zoom_by(0.5);
    QCOMPARE(graph->place_of(3).width(), width / 2);

    raise(bench, "Latency");
    bench.choose("Latency view", "Timeline");
    auto* timeline = bench.find<Canvas>("Frame timeline");
    std::optional<QPoint> step;
    QVERIFY(Bench::wait_for([&] { return (step = point_of(*timeline, "conv3:")).has_value(); }));
    QTest::mouseClick(timeline, Qt::LeftButton, {}, *step);
    QCOMPARE(bench.workbench.shown_layer(), 2);

    QVERIFY(point_of(*timeline, "preprocessing"));
    bench.find<QAbstractButton>("Inference only")->click();
    QVERIFY(Bench::wait_for([&] { return !point_of(*timeline, "preprocessing") && point_of(*timeline, "conv3:"); }));
  }

  void lays_out_any_graph_without_overlaps() {
    QVERIFY(rc::check([] {
      Graph graph;
      std::vector<ValueId> values{graph.add_input("a", {4}), graph.add_input("b", {4})};
      for (int count = *rc::gen::inRange(1, 40); count > 0; --count) {
        values.push_back(graph.add_layer("add", "add", op::Elementwise{},
                                         {*rc::gen::elementOf(values), *rc::gen::elementOf(values)}));
      }
      const GraphLayout layout = GraphLayout::of(graph);
      RC_ASSERT(layout.edges.size() == 2 * graph.layers.size());
      for (int box = 0; box < std::ssize(layout.boxes); ++box)
        RC_ASSERT(layout.box_at(layout.boxes[box].center()) == box);
      for (const GraphLayout::Edge& link : layout.edges) {
        const QPolygonF& edge = link.path;
        RC_ASSERT(edge.back().y() == layout.boxes[link.to].top());
        RC_ASSERT(edge.front().y() < edge.back().y());
        for (int part = 1; part < edge.size(); ++part) {
          const QRectF line = QRectF(edge[part - 1], edge[part]).normalized().adjusted(-0.1, -0.1, 0.1, 0.1);
          for (const QRectF& box : layout.boxes) RC_ASSERT(!box.adjusted(1, 1, -1, -1).intersects(line));
        }
      }
    }));
  }

  void charts_the_runs_that_it_saw() {
    Bench bench;
    raise(bench, "Latency");
    auto* chart = bench.find<XyChart>("Latency chart");
    QVERIFY(Bench::wait_for([&] { return chart->hint().isEmpty() && chart->series().at(1).points.size() > 5; }));
    bench.choose("Latency view", "Distribution");
    double runs = 0;
    for (const QPointF bin : chart->series().at(0).points) runs += bin.y();
    QVERIFY(runs > 5 && runs <= static_cast<double>(bench.now().last_run.number));

    bench.choose("Latency view", "Roofline");
    QVERIFY(bench.settles());
    QCOMPARE(chart->hint(), "");
    QCOMPARE(chart->series().back().points.size(), 8);
    QVERIFY(chart->series().front().points.back().y() > 0);
  }

  void gives_axes_round_ticks_within_any_range() {
    QVERIFY(rc::check([](int32_t from, uint16_t span, bool logarithmic) {
      const double least = logarithmic ? std::abs(from / 1e3) + 1e-3 : from / 1e3;
      Axis axis{.logarithmic = logarithmic};
      axis.fit(least, least + span / 1e2);
      RC_ASSERT(axis.fraction_of(least) >= -1e-6);
      RC_ASSERT(axis.fraction_of(least + span / 1e2) <= 1 + 1e-6);
      RC_ASSERT(!axis.ticks(5).empty());
      for (const double tick : axis.ticks(5)) RC_ASSERT(std::abs(axis.fraction_of(tick) - 0.5) <= 0.5001);
    }));
  }

  void reads_the_value_under_the_cursor_among_2048_maps() {
    auto maps = std::make_shared<FeatureMaps>(FeatureMaps{0, 2048, 7, 7});
    for (int channel = 0; channel < maps->count; ++channel) maps->values.insert(maps->values.end(), 49, channel);
    MapGrid grid;
    grid.resize(400, 300);
    grid.show();
    grid.show_maps(maps);
    QPoint point(200, 140);
    while (grid.describe(point).isEmpty()) point += QPoint(1, 1);
    const QString before = grid.describe(point);
    const QString channel = before.section(',', 0, 0).section(' ', 1);
    QVERIFY2(before.endsWith(": " + channel), qPrintable(before));
    QTest::mouseDClick(grid.viewport(), Qt::LeftButton, {}, point);
    QVERIFY2(grid.describe(point).startsWith("channel " + channel + ','), qPrintable(grid.describe(point)));
    QVERIFY(grid.describe(point + QPoint(60, 60)).startsWith("channel " + channel + ','));
  }

  void shows_overlays_class_maps_and_weights() {
    Bench bench("digits", Bench::sample("digits/3-written.jpg"));
    const auto shows = [&](const QString& title) {
      return Bench::wait_for([&] { return bench.find<LineLabel>("Maps title")->text() == title; });
    };
    bench.choose("Map view", "Class activation");
    QVERIFY(shows("Where conv7 sees “3”"));
    bench.choose("Map view", "Overlay");
    QVERIFY(shows("conv1 · 16 maps of 32×32"));
    QVERIFY(
        Bench::wait_for([&] { return point_of(*bench.find<Canvas>("Map overlay"), "row 0, column 31").has_value(); }));
    bench.choose("Map view", "Weights");
    QVERIFY(shows("conv1 · weights 16×1×5×5, before rounding"));
  }

  void puts_each_kernel_in_its_place() {
    const Graph graph = testing::small_classifier()->graph;
    const std::vector<float>& weights = weights_of(graph.layers[1].operation)[0]->tensor->values;
    const FeatureMaps maps = weight_maps(graph, 1).value();
    QCOMPARE((std::array{maps.count, maps.height, maps.width}), (std::array{8, 6, 9}));
    // Output 2, input 4, tap (1, 2): the second kernel of the second row.
    QCOMPARE(maps.map(2)[(3 + 1) * 9 + 3 + 2], weights[((2 * 6 + 4) * 3 + 1) * 3 + 2]);
    QVERIFY(!weight_maps(graph, 2));
  }
};

LAYERSCOPE_TEST(ViewsTest)

}  // namespace layerscope::gui

#include "views_test.moc"
