#include "tests/gui/bench.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QSettings>
#include <QTableView>

#include "engine/platform/locations.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"

namespace layerscope::gui {
namespace {

constexpr int kPatienceMs = 60'000;

const QTemporaryDir& home() {
  static const QTemporaryDir folder;
  return folder;
}

const bool kUsesWidgets = testing::use_application([](int& argc, char** argv) {
  for (const char* name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "HF_HUB_CACHE"}) {
    qputenv(name, home().filePath(name).toUtf8());
  }
  qputenv("HF_HUB_OFFLINE", "1");
  if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
  auto application = std::make_unique<QApplication>(argc, argv);
  QApplication::setOrganizationName("layerscope");
  QApplication::setQuitOnLastWindowClosed(false);
  apply_theme(Theme::Light);
  return application;
});

}  // namespace

Bench::Bench(const QString& model, const QString& source) {
  window.setWindowState(Qt::WindowNoState);
  window.resize(1366, 768);
  window.layouts().reset();
  window.show();
  window.start({.model = model.toStdString()}, source);
  if (!model.isEmpty() && !settles()) qFatal("%s did not open: %s", qPrintable(model), qPrintable(message()));
}

void Bench::forget_sessions() {
  QSettings().clear();
  QDir(home().filePath("XDG_DATA_HOME")).removeRecursively();
}

QString Bench::sample(const QString& name) { return from_utf8(resource_directory().string()) + "/samples/" + name; }

bool Bench::wait_for(const std::function<bool()>& condition) { return QTest::qWaitFor(condition, kPatienceMs); }

bool Bench::settles() {
  const bool settled = wait_for([this] {
    const auto newest = workbench.session().snapshot();
    return workbench.jobs().running().empty() && newest->changes_asked == now().changes_settled &&
           newest->calibrating.name.empty() && newest->opening_source.empty() && now().frame && !now().sqnr_db.empty();
  });
  QCoreApplication::processEvents();
  return settled;
}

bool Bench::streams() const {
  const int64_t first = now().last_run.number;
  return wait_for([&] { return now().last_run.number > first + 3 && now().last_run.new_frame; });
}

QString Bench::message() const {
  const auto* label = find<QLabel>("Message");
  const QRect seen = label->visibleRegion().boundingRect();
  return seen.width() > window.width() / 2 && seen.height() >= label->heightForWidth(seen.width()) ? label->text()
                                                                                                   : QString();
}

QModelIndex Bench::cell(const QString& layer, int column) const {
  const QAbstractItemModel* rows = find<QTableView>("Layer table")->model();
  return rows->match(rows->index(0, 0), Qt::DisplayRole, layer, 1, Qt::MatchExactly).value(0).siblingAtColumn(column);
}

void Bench::click(const QString& layer, int column, Qt::KeyboardModifiers modifiers) const {
  auto* table = find<QTableView>("Layer table");
  table->scrollTo(cell(layer, column));
  QTest::mouseClick(table->viewport(), Qt::LeftButton, modifiers, table->visualRect(cell(layer, column)).center());
}

void Bench::pick(const QString& text) {
  auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
  QVERIFY2(menu, "No menu is open");
  for (QAction* action : menu->actions()) {
    if (!action->text().startsWith(text)) continue;
    menu->setActiveAction(action);
    return QTest::keyClick(menu, Qt::Key_Return);
  }
  QFAIL(qPrintable("The menu lacks " + text));
}

void Bench::choose(const QString& box, const QString& text) const {
  auto* list = find<QComboBox>(box);
  QVERIFY2(list->isEnabled() && list->findText(text) >= 0, qPrintable(box + " does not offer " + text));
  list->showPopup();
  list->view()->setCurrentIndex(list->model()->index(list->findText(text), 0));
  QTest::keyClick(list->view(), Qt::Key_Return);
}

void Bench::type(const QString& field, const QString& text) const {
  auto* widget = find<QWidget>(field);
  QTest::keyClick(widget, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClicks(widget, text);
  QTest::keyClick(widget, Qt::Key_Return);
}

void Bench::drop(const QStringList& paths) {
  QList<QUrl> urls;
  for (const QString& path : paths) urls += QUrl::fromLocalFile(path);
  QMimeData files;
  files.setUrls(urls);
  QDragEnterEvent enter({9, 9}, Qt::CopyAction, &files, Qt::LeftButton, {});
  QDropEvent release({9, 9}, Qt::CopyAction, &files, Qt::LeftButton, {});
  QApplication::sendEvent(&window, &enter);
  QApplication::sendEvent(&window, &release);
  QTest::qWait(1);
}

void Bench::answer_dialog(const std::function<void(QWidget&)>& answer) {
  QTimer::singleShot(5, qApp, [answer] {
    QWidget* dialog = QApplication::activeModalWidget();
    dialog ? answer(*dialog) : answer_dialog(answer);
  });
}

void Bench::answer_path(const QString& path) {
  answer_dialog([path](QWidget& dialog) {
    auto* name = dialog.findChild<QLineEdit*>("fileNameEdit");
    name->setText(path);
    QTest::keyClick(name, Qt::Key_Return);
  });
}

}  // namespace layerscope::gui
