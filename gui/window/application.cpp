#include "gui/window/application.h"

#include <QApplication>
#include <QSettings>
#include <clocale>
#include <iostream>

#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/window/main_window.h"

namespace layerscope::gui {

int run_application(char** argv, const ModelOptions& options, const std::string& source) {
  if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, qEnvironmentVariableIsEmpty)) {
    std::cerr << "There is no display to open the window on: DISPLAY is not set. layerscope-cli needs none.\n";
    return 1;
  }
  int program_name_only = 1;
  const QApplication application(program_name_only, argv);
  QApplication::setOrganizationName("layerscope");
  QApplication::setApplicationName("layerscope");
  // Qt takes over the user's locale, but numbers read and are written the same everywhere.
  std::setlocale(LC_NUMERIC, "C");
  QLocale::setDefault(QLocale::c());
  const bool desktop_is_dark = theme_of(QApplication::palette()) == Theme::Dark;
  apply_theme(QSettings().value(kDarkThemeKey, desktop_is_dark).toBool() ? Theme::Dark : Theme::Light);

  Workbench workbench(options.engine);
  MainWindow window(workbench);
  window.show();
  window.start(options, from_utf8(source));
  return QApplication::exec();
}

}  // namespace layerscope::gui
