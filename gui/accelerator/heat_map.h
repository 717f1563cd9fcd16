#pragma once

#include <memory>

#include "engine/simulate/simulation.h"
#include "gui/accelerator/core_grid.h"
#include "gui/charts/canvas.h"

namespace layerscope::gui {

/// The share of its time in which each core computes.
class HeatMap : public Canvas {
 public:
  HeatMap() : Canvas("Core heat map") {}

  /// −1 for the whole network.
  void show_cores(std::shared_ptr<const Simulation> simulation, int layer);
  const CoreMap& cores() const { return cores_; }
  QString describe(QPoint point) const override;

 protected:
  void paint(QPainter& painter, const QRect& bounds) override;

 private:
  bool shows_stages() const { return layer_ < 0 && simulation_->build; }

  std::shared_ptr<const Simulation> simulation_;
  int layer_ = -1;
  CoreMap cores_;
  CoreGrid grid_;
};

}  // namespace layerscope::gui
