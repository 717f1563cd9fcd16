#pragma once

#include <functional>
#include <vector>

#include "gui/charts/canvas.h"
#include "gui/charts/plot.h"

namespace layerscope::gui {

/// Coloured boxes on a plot, each of which belongs to a layer.
struct LayerBoxes {
  struct Box {
    int layer = 0;
    QRectF values;  ///< in the axes' units
    QColor colour;
  };

  Axis x;
  Axis y;
  std::vector<LegendEntry> legend;
  std::vector<Box> boxes;
  std::function<QString(int layer)> describe;
  int selected = -1;
};

class BoxChart : public Canvas {
 public:
  using Canvas::Canvas;

  void show_boxes(LayerBoxes boxes);
  const LayerBoxes& boxes() const { return boxes_; }
  QString describe(QPoint point) const override;

  std::function<void(int layer)> on_click;

 protected:
  void paint(QPainter& painter, const QRect& bounds) override;
  void click(QPoint point, Qt::KeyboardModifiers modifiers) override;

 private:
  QRectF area_of(const LayerBoxes::Box& box) const;
  /// Of the nearest box, or −1.
  int layer_at(QPoint point) const;

  LayerBoxes boxes_;
  Plot plot_;
};

}  // namespace layerscope::gui
