#pragma once

#include <QJsonObject>
#include <QObject>
#include <vector>

#include "gui/window/panes.h"

class QDockWidget;
class QMainWindow;

namespace layerscope::gui {

/// The window's panes as docks, and one arrangement of them for each task.
class TaskLayouts : public QObject {
  Q_OBJECT

 public:
  TaskLayouts(QMainWindow& window, Workbench& workbench);

  Task task() const { return task_; }
  void show_task(Task task);
  /// Puts the current task's panes back where they first were.
  void reset();
  const std::vector<QDockWidget*>& docks() const { return docks_; }

  QJsonObject save() const;
  /// Arrangements that were saved with other panes are left out.
  void restore(const QJsonObject& saved);

 signals:
  void task_changed();

 private:
  void arrange();
  int panes_version() const;

  QMainWindow& window_;
  std::vector<PaneKind> kinds_ = pane_kinds();
  std::vector<QDockWidget*> docks_;
  Task task_ = Task::Live;
  std::array<QByteArray, kTaskNames.size()> arrangements_;
};

}  // namespace layerscope::gui
