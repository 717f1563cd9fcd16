#pragma once

#include "engine/live/feature_maps.h"
#include "gui/charts/canvas.h"
#include "gui/style/colour_map.h"

namespace layerscope::gui {

/// One map laid over the picture that the network saw.
class MapOverlay : public Canvas {
 public:
  MapOverlay() : Canvas("Map overlay") {}

  /// `map` has a count of 1 and an input.
  void show_map(FeatureMaps map, const ColourMap& colours);
  QString describe(QPoint point) const override;

 protected:
  void paint(QPainter& painter, const QRect& bounds) override;

 private:
  FeatureMaps map_;
  const ColourMap* colours_ = nullptr;
  QRect area_;
};

}  // namespace layerscope::gui
