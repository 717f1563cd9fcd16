#include "gui/window/workspaces.h"

#include <QCoreApplication>
#include <QDateTime>
#include <QDir>
#include <QStandardPaths>

#include "engine/load/catalog.h"
#include "gui/state/recent.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/window/task_layouts.h"

namespace layerscope::gui {
namespace {

constexpr int kAutomaticSaveDelayMs = 1000;

QDir session_folder() { return {QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation)}; }

std::vector<int> layers_named(const Graph& graph, const QStringList& names) {
  QHash<QString, int> indices;
  for (int index = 0; index < std::ssize(graph.layers); ++index) indices[from_utf8(graph.layers[index].name)] = index;
  std::vector<int> layers;
  for (const QString& name : names) {
    if (indices.contains(name)) layers.push_back(indices.take(name));
  }
  return layers;
}

}  // namespace

Workspaces::Workspaces(Workbench& workbench, TaskLayouts& layouts)
    : workbench_(workbench),
      layouts_(layouts),
      automatic_path_(session_folder().filePath(QString("last-session.") + kWorkspaceEnding)),
      lock_(automatic_path_ + ".lock") {
  lock_.setStaleLockTime(0);
  writer_.setMaxThreadCount(1);
  due_.setSingleShot(true);
  due_.setInterval(kAutomaticSaveDelayMs);
  connect(&due_, &QTimer::timeout, this, &Workspaces::save_automatically);
  const auto note_change = [this] {
    if (!due_.isActive()) due_.start();
  };
  for (const auto change : {&Workbench::history_changed, &Workbench::target_changed, &Workbench::baseline_changed}) {
    connect(&workbench, change, this, note_change);
  }
  connect(&workbench, &Workbench::source_changed, this, note_change);
  connect(&layouts, &TaskLayouts::task_changed, this, note_change);
  connect(&workbench, &Workbench::model_changed, this, [this] {
    opened_source_.clear();
    set_path({});
  });
  connect(&workbench, &Workbench::source_chosen, this, [this] { opened_source_.clear(); });
}

Workspace Workspaces::capture() const {
  const Snapshot& snapshot = workbench_.snapshot();
  const QString playing = snapshot.source.kind == SourceKind::Samples ? "" : from_utf8(snapshot.source_location);
  Workspace workspace{.options = workbench_.model_options(),
                      .source = opened_source_.isEmpty() ? playing : opened_source_,
                      .target = workbench_.target(),
                      .baseline = workbench_.baseline(),
                      .fuse_blocks = snapshot.fuse_blocks,
                      .layout = layouts_.save()};
  for (const int layer : workbench_.selection()) {
    workspace.selection += from_utf8(snapshot.model->graph.layers[layer].name);
  }
  return workspace;
}

void Workspaces::save(const QString& path) {
  workbench_.attempt([&] {
    const Setup setup = workbench_.settled_setup();
    write_in_turn([path, setup, workspace = capture()] { write_workspace(path, workspace, setup); },
                  [this, path, setup, target = workbench_.target()] {
                    workbench_.note_saved(setup);
                    workbench_.note_saved_target(target);
                    if (setup.model == workbench_.snapshot().model) set_path(path);
                    emit workbench_.message(Tone::Good, "Saved the workspace as " + path);
                  });
  });
}

void Workspaces::write_in_turn(std::function<void()> write, std::function<void()> then) {
  writer_.start([this, write = std::move(write), then = std::move(then)]() mutable {
    const auto disturbance = workbench_.session().mark_background_work();
    try {
      write();
    } catch (const std::exception& error) {
      then = [this, cause = cause_of(error)] { emit workbench_.message(Tone::Error, cause); };
    }
    if (then) QMetaObject::invokeMethod(this, then, Qt::QueuedConnection);
  });
}

void Workspaces::finish_saving() {
  writer_.waitForDone();
  QCoreApplication::sendPostedEvents(this, QEvent::MetaCall);
}

void Workspaces::open(const QString& path, const QString& source) {
  workbench_.attempt([&] {
    const Workspace workspace = read_workspace(path);
    workbench_.open_model(workspace.options, [this, workspace, path, source] { adopt(workspace, path, source); });
  });
}

void Workspaces::adopt(const Workspace& workspace, const QString& path, const QString& source) {
  if (source.isEmpty() && !workspace.source.isEmpty()) workbench_.open_source(workspace.source);
  if (source.isEmpty() && path != automatic_path_) opened_source_ = workspace.source;
  workbench_.set_target(workspace.target);
  workbench_.set_baseline(workspace.baseline);
  workbench_.select(layers_named(workbench_.snapshot().model->graph, workspace.selection));
  workbench_.session().set_block_fusion(workspace.fuse_blocks);
  if (workspace.unsaved) workbench_.note_saved({});
  workbench_.note_saved_target(workspace.unsaved ? QString() : workspace.target);
  layouts_.restore(workspace.layout);
  if (workspace.unsaved) {
    emit workbench_.message(Tone::Warning, "The last session ended with unsaved tuning, which is restored here.");
  } else if (path != automatic_path_) {
    set_path(path);
  }
}

void Workspaces::set_path(const QString& path) {
  path_ = path;
  if (!path.isEmpty()) remember(Recent::Workspaces, path);
  emit path_changed();
}

QString Workspaces::take_over_last_session() {
  session_folder().mkpath(".");
  if (!lock_.tryLock() || !QFile::exists(automatic_path_)) return {};
  QString last;
  workbench_.attempt([&] {
    if (!read_workspace(automatic_path_).unsaved) {
      last = automatic_path_;
      return;
    }
    const QString time = QFileInfo(automatic_path_).lastModified().toString("yyyy-MM-dd-HHmmss");
    const QString recovered = session_folder().filePath("recovered-" + time + '.' + kWorkspaceEnding);
    rename_workspace(automatic_path_, recovered);
    remember(Recent::Workspaces, recovered);
    emit workbench_.message(Tone::Warning,
                            "The last session ended with unsaved tuning. File › Recent workspaces has it.");
    last = recovered;
  });
  return last;
}

void Workspaces::save_automatically() {
  if (!lock_.isLocked() || !workbench_.snapshot().model) return;
  Workspace workspace = capture();
  workspace.unsaved = workbench_.has_unsaved_work();
  // An untouched offline model is not worth coming back to: the next start may reach the hub.
  const bool untouched =
      workspace.options.model == kOfflineModel && workbench_.setup().recipe.layers.empty() && !workspace.unsaved;
  write_in_turn([workspace, untouched, setup = workbench_.setup(), path = automatic_path_] {
    untouched ? remove_workspace(path) : write_workspace(path, workspace, setup);
  });
}

void Workspaces::end_session() {
  const bool discarded = workbench_.has_unsaved_work();
  if (!discarded) save_automatically();
  writer_.waitForDone();
  if (discarded && lock_.isLocked()) remove_workspace(automatic_path_);
  lock_.unlock();
}

}  // namespace layerscope::gui
