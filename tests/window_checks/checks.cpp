#include "tests/window_checks/checks.h"

#include <QApplication>
#include <QTemporaryDir>
#include <iostream>

#include "engine/load/catalog.h"
#include "gui/style/theme.h"
#include "gui/window/main_window.h"

namespace layerscope::gui {

void run_events(int milliseconds) {
  QEventLoop loop;
  QTimer::singleShot(milliseconds, Qt::PreciseTimer, &loop, &QEventLoop::quit);
  loop.exec();
}

void run_events_until(const std::function<bool()>& condition) {
  while (!condition()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

bool is_settled(Workbench& workbench) {
  const Snapshot& shown = workbench.snapshot();
  return workbench.jobs().running().empty() && shown.plan && shown.calibrating.name.empty() &&
         shown.changes_settled == workbench.session().snapshot()->changes_asked;
}

bool print_figure(const QString& name, const QString& value, const QString& limit, bool met) {
  std::cout << QString("| %1 | %2 | %3%4 |").arg(name, value, limit, met ? "" : ": **missed**").toStdString()
            << std::endl;
  return met;
}

}  // namespace layerscope::gui

int main(int argc, char** argv) {
  using namespace layerscope::gui;
  const QTemporaryDir home;
  qputenv("XDG_CONFIG_HOME", home.path().toUtf8());
  qputenv("XDG_DATA_HOME", home.path().toUtf8());
  // An OpenCL driver takes its compiler's memory when a kernel is first missing from the cache. That must come early.
  const bool is_soak = argc > 1 && std::string_view(argv[1]) == "soak";
  if (is_soak) qputenv("XDG_CACHE_HOME", home.path().toUtf8());
  const QApplication application(argc, argv);
  const QStringList arguments = QApplication::arguments();
  QApplication::setOrganizationName("layerscope");
  apply_theme(Theme::Light);

  Workbench workbench;
  MainWindow window(workbench);
  window.setWindowState(Qt::WindowNoState);
  window.resize(1366, 768);
  window.layouts().reset();
  window.show();
  std::cout << "| Figure | Measured | Limit |\n|---|---|---|\n";
  if (is_soak) return check_soak(window, arguments.value(2, "3600").toInt()) ? 0 : 1;
  const bool is_fast = check_speed(window, arguments.value(2, layerscope::kFirstHubModel));
  return check_large_graph(window) && is_fast ? 0 : 1;
}
