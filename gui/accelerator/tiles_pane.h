#pragma once

#include <QTimer>

#include "gui/accelerator/simulation_pane.h"

class QSlider;
class QToolButton;

namespace layerscope::gui {

class LineLabel;
class TileView;

/// Plays the selected layer's tiles, folds or windows.
class TilesPane : public SimulationPane {
 public:
  explicit TilesPane(Workbench& workbench);

 private:
  void show_simulation(const std::shared_ptr<const Simulation>& simulation) override;
  void show_nothing(const QString& why) override;
  void hideEvent(QHideEvent* event) override;
  void show_tile();

  QToolButton* play_;
  QSlider* scrubber_;
  LineLabel* title_;
  LineLabel* caption_;
  TileView* view_;
  QTimer timer_;
  std::shared_ptr<const Simulation> simulation_;
  int layer_ = -1;
};

}  // namespace layerscope::gui
