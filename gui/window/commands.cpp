#include "gui/window/commands.h"

#include <QAbstractSpinBox>
#include <QActionGroup>
#include <QApplication>
#include <QDockWidget>
#include <QFileDialog>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMenuBar>
#include <QSettings>
#include <QToolBar>
#include <QToolButton>

#include "gui/state/precision_choices.h"
#include "gui/state/recent.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/widgets/layouts.h"
#include "gui/window/engine_menus.h"
#include "gui/window/export_model.h"
#include "gui/window/export_report.h"
#include "gui/window/file_dialogs.h"
#include "gui/window/main_window.h"
#include "gui/window/model_picker.h"
#include "gui/window/source_menu.h"

namespace layerscope::gui {
namespace {

struct Command {
  const char* text;
  QKeySequence keys{};
  const char* icon = nullptr;
  const char* meaning = nullptr;
};

/// Owned by the window. It keeps the actions in step with the workbench.
class Commands : public QObject {
 public:
  explicit Commands(MainWindow& window) : QObject(&window), window_(window), workbench_(window.workbench()) {
    add_file_menu(*window.menuBar()->addMenu("&File"));
    add_edit_menu(*window.menuBar()->addMenu("&Edit"));
    QMenu* sources = make_source_menu(workbench_, &window);
    window.menuBar()->addMenu(sources);
    sources_ = new QAction(bundled_icon("source"), "Source", this);
    add_run_menu(*window.menuBar()->addMenu("&Run"));
    add_view_menu(*window.menuBar()->addMenu("&View"));
    add_tool_bar(sources);
    connect(&workbench_, &Workbench::figures_changed, this, &Commands::follow_workbench);
    connect(&workbench_, &Workbench::history_changed, this, &Commands::follow_workbench);
    connect(&workbench_, &Workbench::baseline_changed, this, &Commands::follow_workbench);
    connect(&workbench_, &Workbench::plan_changed, this, &Commands::follow_plan);
    connect(&workbench_, &Workbench::model_changed, this, [this] { typed_into_picker_.clear(); });
    for (QObject* field : window.findChildren<QLineEdit*>()) field->installEventFilter(this);
    for (QObject* field : window.findChildren<QAbstractSpinBox*>()) field->installEventFilter(this);
    follow_workbench();
  }

 protected:
  /// On X11, text fields would take Ctrl+E as the End key.
  bool eventFilter(QObject* /*field*/, QEvent* event) override {
    return event->type() == QEvent::ShortcutOverride &&
           export_->shortcut() == static_cast<QKeyEvent*>(event)->keyCombination();
  }

 private:
  QAction* add(QMenu& menu, const Command& command, const std::function<void()>& run) {
    QAction* action = menu.addAction(command.text, command.keys, this, run);
    action->setObjectName(action->iconText().remove("…"));
    if (command.icon) action->setIcon(bundled_icon(command.icon));
    const QString keys = command.keys.isEmpty() ? "" : " (" + command.keys.toString(QKeySequence::NativeText) + ')';
    action->setToolTip(plain_tooltip((command.meaning ? command.meaning : action->objectName()) + keys));
    return action;
  }

  QAction* add_for_model(QMenu& menu, const Command& command, const std::function<void()>& run) {
    return need_model_.emplace_back(add(menu, command, run));
  }

  void with_file(const QString& title, const QString& kinds, const std::function<void(const QString&)>& open) {
    const QString path = QFileDialog::getOpenFileName(&window_, title, {}, kinds + ";;All files (*)");
    if (!path.isEmpty()) open(path);
  }

  void pick_model() {
    ModelPicker picker(&window_, typed_into_picker_);
    if (picker.exec() != QDialog::Accepted) return typed_into_picker_.clear();
    typed_into_picker_ = picker.typed();
    workbench_.attempt([&] {
      if (const ModelOptions choice = picker.choice(); !choice.model.empty()) window_.open_model(choice);
    });
  }

  void find_layer() {
    auto* dock = window_.findChild<QDockWidget*>("Layers pane");
    dock->show();
    dock->raise();
    dock->activateWindow();
    auto* words = dock->findChild<QLineEdit*>("Layer filter");
    words->setFocus();
    words->selectAll();
  }

  void save_recipe() {
    const QString stem = from_utf8(workbench_.snapshot().model->name) + "-recipe";
    const QString path = ask_save_path(&window_, "Save the recipe", stem, "Recipe (*.json)");
    if (!path.isEmpty()) workbench_.save_recipe(path);
  }

  void toggle_baseline() {
    if (workbench_.baseline()) return workbench_.set_baseline({});
    workbench_.set_baseline(baseline_of(workbench_.snapshot(), workbench_.simulation().get()));
    const QString caveat = timing_caveat(workbench_.snapshot());
    if (caveat.isEmpty()) return;
    emit workbench_.message(Tone::Warning, "The baseline's times are " + caveat + ". Pin it again once they settle.");
  }

  void add_file_menu(QMenu& menu) {
    model_ = add(menu, {"Choose &model…", QKeySequence("Ctrl+M"), "model", "Choose a model"}, [this] { pick_model(); });
    add(menu, {"&Open…", QKeySequence::Open, "open"}, [this] {
      with_file("Open", "Models, workspaces and recipes (*.onnx *.json *.layerscope)",
                [this](const QString& path) { window_.open_any(path); });
    });
    add_recent_menu(menu, "Recent m&odels", Recent::Models,
                    [this](const QString& name) { window_.open_model({.model = name.toStdString()}); });
    add_recent_menu(menu, "Recent &workspaces", Recent::Workspaces,
                    [this](const QString& path) { window_.open_workspace(path); });
    menu.addSeparator();
    add_for_model(menu, {"&Save workspace", QKeySequence::Save, "save"}, [this] { window_.save_workspace(false); });
    add_for_model(menu, {"Save workspace &as…", QKeySequence("Ctrl+Shift+S")},
                  [this] { window_.save_workspace(true); });
    menu.addSeparator();
    add_for_model(menu, {"Load la&bels…"}, [this] {
      with_file("Load class names", "Labels (*.txt *.csv *.json)",
                [this](const QString& path) { workbench_.open_labels(path); });
    });
    add_for_model(menu, {"&Load recipe…"}, [this] {
      with_file("Load a recipe", "Recipes (*.json)", [this](const QString& path) { workbench_.open_recipe(path); });
    });
    add_for_model(menu, {"Save &recipe…"}, [this] { save_recipe(); });
    add_for_model(menu, {"Export as O&NNX…", QKeySequence("Ctrl+Shift+E")},
                  [this] { export_model(workbench_, exporting_model_, &window_); });
    export_ = add_for_model(menu, {"&Export report…", QKeySequence("Ctrl+E"), "export"},
                            [this] { export_report(workbench_, exporting_, &window_); });
    export_->setIconText("Export");
    menu.addSeparator();
    add(menu, {"&Quit", QKeySequence("Ctrl+Q")}, [this] { window_.close(); });
  }

  void add_edit_menu(QMenu& menu) {
    undo_ = add(menu, {"Undo", QKeySequence::Undo, "undo"}, [this] { workbench_.undo(); });
    redo_ = add(menu, {"Redo", QKeySequence("Ctrl+Shift+Z"), "redo"}, [this] { workbench_.redo(); });
    menu.addSeparator();
    add(menu, {"&Find a layer", QKeySequence::Find}, [this] { find_layer(); });
    QMenu* layers = menu.addMenu("Precision of the &selected layers");
    add_precision_presets(
        *layers, [this](const Precision& precision) { workbench_.set_precision(workbench_.selection(), precision); });
    QMenu* network = menu.addMenu(bundled_icon("precision"), "Precision of the &network");
    add_precision_presets(*network,
                          [this](const Precision& precision) { workbench_.set_network_precision(precision); });
    network->addSeparator();
    network->addAction("As the file has it", this, [this] { workbench_.set_network_precision({}); });
    precision_ = network->menuAction();
    precision_->setIconText("Precision");
    precision_->setToolTip("Sets every layer. Below 8 bits, the first and last layers with weights stay at 8.");
    need_model_.insert(need_model_.end(), {layers->menuAction(), precision_});
  }

  void add_run_menu(QMenu& menu) {
    LiveSession& session = workbench_.session();
    pause_ = add(menu, {"&Pause", QKeySequence("F5"), "pause", "Holds the frame; changes still show on it"},
                 [this, &session] { session.set_paused(pause_->isChecked()); });
    step_ =
        add(menu, {"&Step", QKeySequence("F6"), "step", "Pauses on the next frame"}, [&session] { session.step(); });
    reset_ = add(menu, {"&Reset state", QKeySequence("Ctrl+R"), "reset", "Zeroes the recurrent state"},
                 [&session] { session.reset_state(); });
    menu.addSeparator();
    fuse_ = add_for_model(menu, {"&Fuse blocks", {}, "fuse", "Off, every layer is timed alone"},
                          [this, &session] { session.set_block_fusion(fuse_->isChecked()); });
    pin_ = add_for_model(menu, {"Pin &baseline", QKeySequence("Ctrl+B"), "pin", "Compares later figures with these"},
                         [this] { toggle_baseline(); });
    menu.addSeparator();
    add_engine_menus(menu, workbench_);
    for (QAction* action : {pause_, fuse_, pin_}) action->setCheckable(true);
  }

  void add_view_menu(QMenu& menu) {
    TaskLayouts& layouts = window_.layouts();
    for (int task = 0; task < std::ssize(kTaskNames); ++task) {
      QAction* action = add(menu, {kTaskNames[task], QKeySequence(QString("Ctrl+%1").arg(task + 1))},
                            [&layouts, task] { layouts.show_task(Task(task)); });
      action->setCheckable(true);
      tasks_.addAction(action);
    }
    const auto tick_task = [this, &layouts] { tasks_.actions()[static_cast<int>(layouts.task())]->setChecked(true); };
    connect(&layouts, &TaskLayouts::task_changed, this, tick_task);
    tick_task();
    add(menu, {"&Reset layout"}, [&layouts] { layouts.reset(); });
    menu.addSeparator();
    for (QDockWidget* dock : layouts.docks()) menu.addAction(dock->toggleViewAction());
    menu.addSeparator();
    QAction* dark = add(menu, {"&Dark theme"}, [] {
      const bool was_dark = theme_of(QApplication::palette()) == Theme::Dark;
      apply_theme(was_dark ? Theme::Light : Theme::Dark);
      QSettings().setValue(kDarkThemeKey, !was_dark);
    });
    dark->setCheckable(true);
    dark->setChecked(theme_of(QApplication::palette()) == Theme::Dark);
  }

  void add_tool_bar(QMenu* sources) {
    auto* bar = named<QToolBar>("Tool bar");
    bar->setMovable(false);
    bar->setIconSize({16, 16});
    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    const std::vector<QList<QAction*>> groups{
        {model_, sources_}, {pause_, step_, reset_}, {precision_, undo_, redo_}, {fuse_, pin_, export_}};
    for (const QList<QAction*>& group : groups) {
      if (!bar->actions().empty()) bar->addSeparator();
      bar->addActions(group);
    }
    auto* gap = new QWidget;
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    bar->addWidget(gap);
    bar->addActions(tasks_.actions());
    window_.addToolBar(bar);

    const auto button = [bar](QAction* action) { return qobject_cast<QToolButton*>(bar->widgetForAction(action)); };
    for (QAction* action : {sources_, precision_}) button(action)->setPopupMode(QToolButton::InstantPopup);
    for (QAction* action : {undo_, redo_}) button(action)->setToolButtonStyle(Qt::ToolButtonIconOnly);
    for (QAction* action : tasks_.actions()) button(action)->setFont(bold_font(bar->font()));
    button(sources_)->setMenu(sources);
  }

  void follow_plan() {
    constexpr int kWidestName = 260;
    const Plan& plan = *workbench_.snapshot().plan;
    const QString name = window_.fontMetrics().elidedText(from_utf8(plan.model->name), Qt::ElideMiddle, kWidestName);
    model_->setIconText(plain_caption(name));
    precision_->setIconText(precision_text(plan));
  }

  void follow_workbench() {
    const Snapshot& snapshot = workbench_.snapshot();
    for (QAction* action : need_model_) action->setEnabled(snapshot.model != nullptr);
    const auto follow_step = [](QAction* action, const QString& change) {
      action->setText(plain_caption(action->objectName() + ' ' + change));
      action->setToolTip(plain_tooltip(action->objectName() + ' ' + change));
      action->setEnabled(!change.isEmpty());
    };
    follow_step(undo_, workbench_.history().undoable());
    follow_step(redo_, workbench_.history().redoable());
    pause_->setChecked(snapshot.paused);
    reset_->setVisible(snapshot.model && !snapshot.model->graph.states.empty());
    if (!snapshot.planning) fuse_->setChecked(snapshot.fuse_blocks);
    pin_->setChecked(workbench_.baseline().has_value());
  }

  MainWindow& window_;
  Workbench& workbench_;
  Job exporting_{workbench_.jobs(), Job::Scope::AnyModel};
  Job exporting_model_{workbench_.jobs(), Job::Scope::AnyModel};
  QStringList typed_into_picker_;  ///< until that model opens, so that a typing error can be mended
  QActionGroup tasks_{nullptr};
  std::vector<QAction*> need_model_;
  QAction* model_ = nullptr;
  QAction* sources_ = nullptr;
  QAction* export_ = nullptr;
  QAction* undo_ = nullptr;
  QAction* redo_ = nullptr;
  QAction* precision_ = nullptr;
  QAction* pause_ = nullptr;
  QAction* step_ = nullptr;
  QAction* reset_ = nullptr;
  QAction* fuse_ = nullptr;
  QAction* pin_ = nullptr;
};

}  // namespace

void add_commands(MainWindow& window) { new Commands(window); }

}  // namespace layerscope::gui
