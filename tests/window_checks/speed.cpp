#include <QElapsedTimer>
#include <iostream>

#include "gui/maps/map_grid.h"
#include "gui/style/text.h"
#include "gui/window/main_window.h"
#include "tests/support/window/find_child.h"
#include "tests/window_checks/checks.h"

namespace layerscope::gui {
namespace {

constexpr double kLeastFrameRate = 29;  // of a source that gives 30
constexpr double kLongestChangeMs = 100;
constexpr int kCountedMs = 4000;

/// Counts the paint events of a widget in which it shows something new.
class NewPaints : public QObject {
 public:
  NewPaints(QWidget* widget, std::function<std::shared_ptr<const void>()> content) : content_(std::move(content)) {
    widget->installEventFilter(this);
  }

  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() == QEvent::Paint && std::exchange(last_, content_()) != content_()) ++count;
    return false;
  }

  int count = 0;

 private:
  std::function<std::shared_ptr<const void>()> content_;
  std::shared_ptr<const void> last_;
};

bool check_frame_rate(MainWindow& window) {
  const auto* grid = find_child<MapGrid>(window, "Feature maps");
  NewPaints pictures(window.findChild<QWidget*>("Live picture"), [&] { return window.workbench().snapshot().frame; });
  NewPaints maps(grid->viewport(), [&] { return grid->maps(); });
  run_events(kCountedMs);
  const double rate = 1e3 * pictures.count / kCountedMs;
  print_figure("Inference, median", value_text(window.workbench().snapshot().timings.total.median_ms) + " ms");
  print_figure("New feature maps painted", value_text(1e3 * maps.count / kCountedMs) + " a second");
  return print_figure("New frames painted, int8", value_text(rate) + " a second", "at least 29 of 30",
                      rate >= kLeastFrameRate);
}

/// From the call that a click makes until the table paints with the new plan.
double time_change(MainWindow& window, const std::function<void()>& change) {
  Workbench& workbench = window.workbench();
  const auto before = workbench.snapshot().plan;
  NewPaints table(window.findChild<QAbstractScrollArea*>("Layer table")->viewport(),
                  [&] { return workbench.snapshot().plan == before ? nullptr : workbench.snapshot().plan; });
  QElapsedTimer timer;
  timer.start();
  change();
  run_events_until([&] { return table.count > 0; });
  const double milliseconds = static_cast<double>(timer.nsecsElapsed()) / 1e6;
  run_events(150);
  return milliseconds;
}

bool check_changes(MainWindow& window) {
  Workbench& workbench = window.workbench();
  const Precision int8 = parse_precision("int8");
  const Graph& graph = workbench.snapshot().model->graph;
  std::vector<double> times;
  for (int layer = 0; layer < std::ssize(graph.layers); ++layer) {
    if (weights_of(graph.layers[layer].operation).empty()) continue;
    times.push_back(time_change(window, [&] { workbench.set_precision({layer}, int8); }));
  }
  const double longest = std::ranges::max(times);
  print_figure("One more layer to int8 shows after, median", value_text(latency_of(times).median_ms) + " ms");
  const bool met = print_figure("The same, longest of " + QString::number(times.size()), value_text(longest) + " ms",
                                "100 ms", longest <= kLongestChangeMs);
  for (const char* name : {"fp32", "int8"}) {
    const double whole = time_change(window, [&] { workbench.set_network_precision(parse_precision(name)); });
    print_figure(QString("The whole network to %1 shows after").arg(name), value_text(whole) + " ms");
  }
  return met;
}

}  // namespace

bool check_speed(MainWindow& window, const QString& model) {
  Workbench& workbench = window.workbench();
  QObject::connect(&workbench, &Workbench::message, [](Tone tone, const QString& text) {
    std::cerr << text.toStdString() << '\n';
    if (tone == Tone::Error) std::quick_exit(1);
  });
  window.start({.model = model.toStdString()}, kSamplePhotos);
  run_events_until([&] { return is_settled(workbench); });
  const bool changes_met = check_changes(window);
  run_events_until([&] { return is_settled(workbench); });
  run_events(500);
  return check_frame_rate(window) && changes_met;
}

}  // namespace layerscope::gui
