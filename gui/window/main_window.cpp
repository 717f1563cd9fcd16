#include "gui/window/main_window.h"

#include <QCloseEvent>
#include <QDockWidget>
#include <QMenu>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QSettings>

#include "engine/load/catalog.h"
#include "engine/vision/cameras.h"
#include "gui/state/file_kind.h"
#include "gui/state/recent.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/window/commands.h"
#include "gui/window/file_dialogs.h"
#include "gui/window/message_bar.h"
#include "gui/window/status_line.h"

namespace layerscope::gui {
namespace {

constexpr int kPassingMessageMs = 6000;
constexpr QSize kPreferredWindowSize(1680, 1000);

/// Whether options shape the model, so that the last session's model would not do.
bool shapes_model(const ModelOptions& options) {
  return options.precision || !options.recipe.empty() || !options.calibration.empty() || !options.labels.empty() ||
         !options.save_recipe.empty() || !options.preprocess_like.empty() || !options.binding.shapes.empty() ||
         options.binding.batch != 1 || options.preprocessing != PreprocessingEdits{};
}

ModelOptions with_model(ModelOptions options, const char* name) {
  options.model = name;
  return options;
}

}  // namespace

MainWindow::MainWindow(Workbench& workbench)
    : workbench_(workbench), messages_(new MessageBar), layouts_(*this, workbench), workspaces_(workbench, layouts_) {
  setWindowIcon(bundled_icon("layerscope"));
  setAcceptDrops(true);
  add_commands(*this);
  addToolBarBreak();
  addToolBar(messages_);
  setStatusBar(new StatusLine(workbench));
  if (!restoreGeometry(QSettings().value("window/geometry").toByteArray())) {
    resize(kPreferredWindowSize.boundedTo(screen()->availableSize()));
    if (size() != kPreferredWindowSize) setWindowState(Qt::WindowMaximized);
  }
  layouts_.reset();

  connect(&workbench, &Workbench::message, this, &MainWindow::show_message);
  connect(&workbench, &Workbench::message_outdated, messages_, &MessageBar::dismiss);
  connect(&workbench, &Workbench::history_changed, this, &MainWindow::show_title);
  connect(&workbench, &Workbench::target_changed, this, &MainWindow::show_title);
  connect(&workspaces_, &Workspaces::path_changed, this, &MainWindow::show_title);
  connect(&workbench, &Workbench::model_changed, this,
          [this] { remember(Recent::Models, from_utf8(workbench_.model_options().model)); });
  connect(&workbench, &Workbench::source_changed, this, [this] {
    const Snapshot& snapshot = workbench_.snapshot();
    if (snapshot.source.kind == SourceKind::Samples || snapshot.source.kind == SourceKind::Camera) return;
    remember(Recent::Sources, from_utf8(snapshot.source_location));
  });
  show_title();
}

void MainWindow::start(const ModelOptions& options, const QString& source) {
  if (!source.isEmpty()) {
    workbench_.open_source(source);
  } else if (const std::vector<Camera> cameras = list_cameras(); !cameras.empty()) {
    workbench_.open_source(from_utf8(cameras.front().device));
  }

  const QString last_session = workspaces_.take_over_last_session();
  const QString name = from_utf8(options.model);
  if (kind_of_file(name) == FileKind::Workspace) {
    workspaces_.open(name, source);
  } else if (!name.isEmpty()) {
    workbench_.open_model(options);
  } else if (!last_session.isEmpty() && !shapes_model(options)) {
    workspaces_.open(last_session, source);
  } else {
    workbench_.open_first_model(with_model(options, kFirstHubModel), with_model(options, kOfflineModel));
  }
}

void MainWindow::open_model(const ModelOptions& options) {
  if (may_drop(&Workbench::has_unsaved_tuning)) workbench_.open_model(options);
}

void MainWindow::open_workspace(const QString& path) {
  if (may_drop(&Workbench::has_unsaved_work)) workspaces_.open(path);
}

void MainWindow::open_any(const QString& path_or_url) {
  switch (kind_of_file(path_or_url)) {
    case FileKind::Model:
      return open_model({.model = path_or_url.toStdString()});
    case FileKind::Workspace:
      return open_workspace(path_or_url);
    case FileKind::Recipe:
      return workbench_.open_recipe(path_or_url);
    case FileKind::Labels:
      return workbench_.open_labels(path_or_url);
    case FileKind::Source:
      return workbench_.open_source(path_or_url);
  }
}

void MainWindow::open_together(const QStringList& paths_or_urls) {
  const auto model = std::ranges::find_if(paths_or_urls, [](const QString& path) {
    return kind_of_file(path) == FileKind::Model && !holds_only_weights(path);
  });
  if (model == paths_or_urls.end()) {
    for (const QString& path : paths_or_urls) open_any(path);
    return;
  }
  ModelOptions options{.model = model->toStdString()};
  for (const QString& path : paths_or_urls) {
    const FileKind kind = kind_of_file(path);
    if (kind == FileKind::Labels) options.labels = to_path(path);
    if (kind == FileKind::Recipe) options.recipe = to_path(path);
    if (kind == FileKind::Source && !holds_only_weights(path)) workbench_.open_source(path);
  }
  open_model(options);
}

void MainWindow::save_workspace(bool ask_path) {
  QString path = workspaces_.path();
  if (ask_path || path.isEmpty()) {
    path = ask_save_path(this, "Save the workspace", from_utf8(workbench_.snapshot().model->name),
                         QString("Workspace (*.%1)").arg(kWorkspaceEnding));
  }
  if (!path.isEmpty()) workspaces_.save(path);
}

bool MainWindow::may_drop(bool (Workbench::*is_unsaved)() const) {
  workspaces_.finish_saving();
  if (!(workbench_.*is_unsaved)()) return true;
  const auto answer =
      QMessageBox::question(this, "Unsaved tuning", "Save your changes in a workspace?",
                            QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
  if (answer != QMessageBox::Save) return answer == QMessageBox::Discard;
  save_workspace(false);
  workspaces_.finish_saving();
  return !(workbench_.*is_unsaved)();
}

void MainWindow::show_message(Tone tone, const QString& text) {
  if (tone != Tone::Good) {
    messages_->show_message(tone, text);
  } else {
    statusBar()->showMessage(text, kPassingMessageMs);
  }
}

void MainWindow::show_title() {
  QStringList parts;
  if (!workspaces_.path().isEmpty()) parts += QFileInfo(workspaces_.path()).completeBaseName();
  if (workbench_.snapshot().model) parts += from_utf8(workbench_.snapshot().model->name);
  parts += "Layerscope";
  setWindowTitle((workbench_.has_unsaved_work() ? "• " : "") + parts.join(" – "));
}

QMenu* MainWindow::createPopupMenu() {
  auto* menu = new QMenu(this);
  for (QDockWidget* dock : layouts_.docks()) menu->addAction(dock->toggleViewAction());
  return menu;
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (event->mimeData()->hasUrls()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  event->acceptProposedAction();
  // Later, so that a question about unsaved tuning does not hold up the program that files were dragged from.
  QStringList dropped;
  for (const QUrl& url : event->mimeData()->urls()) dropped += url.isLocalFile() ? url.toLocalFile() : url.toString();
  QTimer::singleShot(0, this, [this, dropped] { open_together(dropped); });
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (!may_drop(&Workbench::has_unsaved_work)) return event->ignore();
  workspaces_.end_session();
  QSettings().setValue("window/geometry", saveGeometry());
}

}  // namespace layerscope::gui
