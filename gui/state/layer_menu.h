#pragma once

#include <QList>
#include <QPoint>

class QAction;
class QWidget;

namespace layerscope::gui {

class Workbench;

/// Opens the menu for the selected layers, with a view's own actions at its end.
void popup_layer_menu(Workbench& workbench, QWidget* parent, QPoint global_place, const QList<QAction*>& more = {});

}  // namespace layerscope::gui
