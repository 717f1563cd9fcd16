#pragma once

#include <QLockFile>
#include <QObject>
#include <QThreadPool>
#include <QTimer>

#include "gui/state/workspace.h"

namespace layerscope::gui {

class TaskLayouts;
class Workbench;

/// Saves and opens the window's workspace, and keeps an automatic copy from which the next start goes on.
class Workspaces : public QObject {
  Q_OBJECT

 public:
  Workspaces(Workbench& workbench, TaskLayouts& layouts);

  /// Empty until a workspace is saved or opened, and again once another model opens.
  const QString& path() const { return path_; }
  /// In the background.
  void save(const QString& path);
  void finish_saving();
  /// A `source` that is given replaces the workspace's.
  void open(const QString& path, const QString& source = {});

  /// Starts keeping the automatic copy, unless another window does. Returns the workspace to go on from, if any.
  /// Tuning that a crash left unsaved first gets a name of its own, so that nothing overwrites it.
  QString take_over_last_session();
  /// Writes the automatic copy for the last time, or removes it if it holds tuning that users chose to discard.
  void end_session();

 signals:
  void path_changed();

 private:
  Workspace capture() const;
  void adopt(const Workspace& workspace, const QString& path, const QString& source);
  void set_path(const QString& path);
  /// One thread writes, since two saves of one workspace must not overlap. `then` follows a success.
  void write_in_turn(std::function<void()> write, std::function<void()> then = {});
  void save_automatically();

  Workbench& workbench_;
  TaskLayouts& layouts_;
  QString path_;
  QString opened_source_;  ///< the workspace's, which it keeps even if that is out of reach, until users choose another
  QString automatic_path_;
  QLockFile lock_;
  QTimer due_;
  QThreadPool writer_;
};

}  // namespace layerscope::gui
