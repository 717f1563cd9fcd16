#pragma once

class QMenu;

namespace layerscope::gui {

class Workbench;

/// Submenus that choose the number of threads, and the plugin or instruction set whose kernels run.
void add_engine_menus(QMenu& parent, Workbench& workbench);

}  // namespace layerscope::gui
