#pragma once

#include <QString>
#include <array>
#include <functional>
#include <vector>

class QWidget;

namespace layerscope::gui {

class Workbench;

enum class Task { Live, Tune, Accelerator };
inline constexpr std::array kTaskNames{"Live", "Tune", "Accelerator"};

/// A task layout has three columns of two places. Panes in one place are tabs, the first in front; an empty place
/// gives its room to its neighbours.
enum class Place { Hidden, TopLeft, BottomLeft, TopMiddle, BottomMiddle, TopRight, BottomRight };

struct PaneKind {
  QString title;
  std::function<QWidget*(Workbench&)> make;
  std::array<Place, kTaskNames.size()> places;  ///< by Task
};

/// Every pane of the window.
std::vector<PaneKind> pane_kinds();

}  // namespace layerscope::gui
