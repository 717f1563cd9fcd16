#pragma once

namespace layerscope::gui {

class MainWindow;

/// Gives the window its menus, tool bar and shortcuts.
void add_commands(MainWindow& window);

}  // namespace layerscope::gui
