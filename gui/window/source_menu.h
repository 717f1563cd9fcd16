#pragma once

#include <functional>

#include "gui/state/recent.h"

class QMenu;
class QWidget;

namespace layerscope::gui {

class Workbench;

/// Cameras, files, streams, bundled samples and recent sources.
QMenu* make_source_menu(Workbench& workbench, QWidget* parent);

void add_recent_menu(QMenu& parent, const QString& title, Recent list, const std::function<void(const QString&)>& open);

}  // namespace layerscope::gui
