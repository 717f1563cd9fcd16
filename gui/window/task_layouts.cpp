#include "gui/window/task_layouts.h"

#include <QMainWindow>

#include "gui/widgets/pane_dock.h"

namespace layerscope::gui {
namespace {

constexpr int kColumns = 3;
/// Percent of the window's width for each task and column, and of its height for each column's top place.
constexpr std::array<std::array<int, kColumns>, kTaskNames.size()> kColumnShares{
    {{23, 47, 30}, {41, 30, 29}, {32, 38, 30}}};
constexpr std::array<std::array<int, kColumns>, kTaskNames.size()> kTopShares{
    {{56, 70, 56}, {58, 50, 50}, {58, 50, 50}}};

}  // namespace

TaskLayouts::TaskLayouts(QMainWindow& window, Workbench& workbench) : window_(window) {
  window.setDockOptions(QMainWindow::AllowNestedDocks | QMainWindow::AllowTabbedDocks);
  for (const PaneKind& kind : kinds_) docks_.push_back(new PaneDock(kind.title, kind.make(workbench), &window));
}

void TaskLayouts::show_task(Task task) {
  if (task == task_) return;
  arrangements_[static_cast<size_t>(task_)] = window_.saveState(panes_version());
  task_ = task;
  arrange();
}

void TaskLayouts::arrange() {
  // Or the old panes and the new would show together for a moment, and push the window off the screen.
  for (QDockWidget* dock : docks_) dock->hide();
  if (!window_.restoreState(arrangements_[static_cast<size_t>(task_)], panes_version())) reset();
  emit task_changed();
}

void TaskLayouts::reset() {
  const auto task = static_cast<size_t>(task_);
  std::array<std::vector<QDockWidget*>, 2 * kColumns> places;
  for (size_t pane = 0; pane < docks_.size(); ++pane) {
    docks_[pane]->setFloating(false);
    window_.removeDockWidget(docks_[pane]);
    if (const Place place = kinds_[pane].places[task]; place != Place::Hidden) {
      places[static_cast<size_t>(place) - 1].push_back(docks_[pane]);
    }
  }

  // Qt splits around single docks only, so columns come first, then rows, then tabs.
  QList<QDockWidget*> columns;
  QList<int> widths;
  for (int column = 0; column < kColumns; ++column) {
    if (places[2 * column].empty()) std::swap(places[2 * column], places[2 * column + 1]);
    if (places[2 * column].empty()) continue;
    columns += places[2 * column].front();
    widths += window_.width() * kColumnShares[task][column] / 100;
    window_.addDockWidget(Qt::LeftDockWidgetArea, columns.back(), Qt::Horizontal);
  }
  QList<QDockWidget*> rows;
  QList<int> heights;
  for (int column = 0; column < kColumns; ++column) {
    if (places[2 * column + 1].empty()) continue;
    window_.splitDockWidget(places[2 * column].front(), places[2 * column + 1].front(), Qt::Vertical);
    const int top = window_.height() * kTopShares[task][column] / 100;
    rows << places[2 * column].front() << places[2 * column + 1].front();
    heights << top << window_.height() - top;
  }
  for (const std::vector<QDockWidget*>& tabs : places) {
    for (size_t tab = 1; tab < tabs.size(); ++tab) window_.tabifyDockWidget(tabs[tab - 1], tabs[tab]);
    for (QDockWidget* dock : tabs) dock->show();
    if (!tabs.empty()) tabs.front()->raise();
  }
  // Hidden panes need a place too, for when the View menu shows them.
  for (size_t pane = 0; pane < docks_.size(); ++pane) {
    if (kinds_[pane].places[task] != Place::Hidden) continue;
    window_.addDockWidget(Qt::RightDockWidgetArea, docks_[pane]);
    docks_[pane]->hide();
  }
  window_.resizeDocks(columns, widths, Qt::Horizontal);
  window_.resizeDocks(rows, heights, Qt::Vertical);
}

int TaskLayouts::panes_version() const {
  QByteArray titles;
  for (const PaneKind& kind : kinds_) titles += kind.title.toUtf8();
  return qChecksum(titles);
}

QJsonObject TaskLayouts::save() const {
  QJsonObject saved{{"task", kTaskNames[static_cast<size_t>(task_)]}};
  for (size_t task = 0; task < kTaskNames.size(); ++task) {
    const QByteArray state = Task(task) == task_ ? window_.saveState(panes_version()) : arrangements_[task];
    saved[kTaskNames[task]] = QString::fromLatin1(state.toBase64());
  }
  return saved;
}

void TaskLayouts::restore(const QJsonObject& saved) {
  for (size_t task = 0; task < kTaskNames.size(); ++task) {
    arrangements_[task] = QByteArray::fromBase64(saved[kTaskNames[task]].toString().toLatin1());
    if (saved["task"] == kTaskNames[task]) task_ = Task(task);
  }
  arrange();
}

}  // namespace layerscope::gui
