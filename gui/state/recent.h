#pragma once

#include <QStringList>

namespace layerscope::gui {

enum class Recent { Models, Sources, Workspaces };

/// Newest first.
QStringList recent(Recent list);
/// Files are remembered by their absolute path, and URLs without their credentials.
void remember(Recent list, const QString& location);

}  // namespace layerscope::gui
