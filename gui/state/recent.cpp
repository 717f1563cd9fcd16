#include "gui/state/recent.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QSettings>
#include <QThreadPool>
#include <array>

#include "engine/load/model_source.h"
#include "engine/platform/urls.h"
#include "gui/style/text.h"

namespace layerscope::gui {
namespace {

const char* settings_key(Recent list) {
  return std::array{"recent/models", "recent/sources", "recent/workspaces"}[static_cast<size_t>(list)];
}

/// Writing settings waits for the disk, which a busy one can make last a second.
QThreadPool& settings_writer() {
  static QThreadPool* const pool = [] {
    auto* made = new QThreadPool(qApp);
    made->setMaxThreadCount(1);
    return made;
  }();
  return *pool;
}

}  // namespace

QStringList recent(Recent list) {
  settings_writer().waitForDone();
  return QSettings().value(settings_key(list)).toStringList();
}

void remember(Recent list, const QString& location) {
  constexpr int kMostRecent = 8;
  const QFileInfo file(location);
  const bool is_path = file.exists() && !(list == Recent::Models && names_bundled_model(location.toStdString()));
  const QString entry =
      is_path ? file.absoluteFilePath() : from_utf8(location_without_credentials(location.toStdString()));
  settings_writer().start([key = settings_key(list), entry] {
    QSettings settings;
    QStringList entries = settings.value(key).toStringList();
    entries.removeAll(entry);
    entries.prepend(entry);
    settings.setValue(key, entries.mid(0, kMostRecent));
  });
}

}  // namespace layerscope::gui
