#pragma once

#include <QMainWindow>

#include "gui/state/workbench.h"
#include "gui/window/task_layouts.h"
#include "gui/window/workspaces.h"

namespace layerscope::gui {

class MessageBar;

class MainWindow : public QMainWindow {
 public:
  explicit MainWindow(Workbench& workbench);

  /// Opens what the command line names. Without a model: the last session, or else the first hub model. Without a
  /// source: a camera, or else the bundled samples.
  void start(const ModelOptions& options, const QString& source);

  /// These ask first if tuning would be lost.
  void open_model(const ModelOptions& options);
  void open_workspace(const QString& path);
  /// A model, a workspace, a recipe, labels or a source, by what it is.
  void open_any(const QString& path_or_url);

  /// Asks for a path if there is none yet, or if `ask_path`.
  void save_workspace(bool ask_path);

  Workbench& workbench() { return workbench_; }
  TaskLayouts& layouts() { return layouts_; }
  Workspaces& workspaces() { return workspaces_; }

  QMenu* createPopupMenu() override;

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;
  void closeEvent(QCloseEvent* event) override;

 private:
  /// Labels and a recipe that come with a model are that model's.
  void open_together(const QStringList& paths_or_urls);
  bool may_drop(bool (Workbench::*is_unsaved)() const);
  void show_message(Tone tone, const QString& text);
  void show_title();

  Workbench& workbench_;
  MessageBar* messages_;
  TaskLayouts layouts_;
  Workspaces workspaces_;
};

}  // namespace layerscope::gui
