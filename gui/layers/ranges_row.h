#pragma once

#include <QWidget>

namespace layerscope::gui {

class Workbench;

/// A line that says where the activation ranges came from, with a menu to find new ones.
QWidget* make_ranges_row(Workbench& workbench);

}  // namespace layerscope::gui
