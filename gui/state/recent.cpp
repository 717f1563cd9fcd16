#include "gui/state/recent.h"

#include <QFileInfo>
#include <QSettings>
#include <array>

#include "engine/platform/urls.h"
#include "gui/style/text.h"

namespace layerscope::gui {
namespace {

const char* settings_key(Recent list) {
  return std::array{"recent/models", "recent/sources", "recent/workspaces"}[static_cast<size_t>(list)];
}

}  // namespace

QStringList recent(Recent list) { return QSettings().value(settings_key(list)).toStringList(); }

void remember(Recent list, const QString& location) {
  constexpr int kMostRecent = 8;
  const QFileInfo file(location);
  const QString entry =
      file.exists() ? file.absoluteFilePath() : from_utf8(without_credentials(location.toStdString()));
  QStringList entries = recent(list);
  entries.removeAll(entry);
  entries.prepend(entry);
  QSettings().setValue(settings_key(list), entries.mid(0, kMostRecent));
}

}  // namespace layerscope::gui
