#include "gui/accelerator/box_chart.h"

#include <QPainter>

namespace layerscope::gui {

void BoxChart::show_boxes(LayerBoxes boxes) {
  boxes_ = std::move(boxes);
  show_hint({});
}

QRectF BoxChart::area_of(const LayerBoxes::Box& box) const {
  return QRectF(plot_.point(box.values.left(), box.values.top()), plot_.point(box.values.right(), box.values.bottom()))
      .normalized();
}

void BoxChart::paint(QPainter& painter, const QRect& bounds) {
  plot_ = paint_axes(painter, palette(), paint_legend(painter, palette(), bounds, boxes_.legend), boxes_.x, boxes_.y);
  QRectF selected;
  QHash<QRgb, QRect> last_slivers;
  for (const LayerBoxes::Box& box : boxes_.boxes) {
    QRectF area = area_of(box);
    // Smoothing would fade the boxes of thousands of layers away, and slowly.
    const bool is_sliver = area.width() > 0 && area.width() < 0.5;
    if (is_sliver) area.setWidth(1);
    if (box.layer == boxes_.selected) selected |= area;
    if (is_sliver && std::exchange(last_slivers[box.colour.rgb()], area.toRect()) == area.toRect()) continue;
    painter.setRenderHint(QPainter::Antialiasing, !is_sliver);
    painter.fillRect(area, box.colour);
  }
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(palette().text(), 1.5));
  painter.setBrush(Qt::NoBrush);
  if (!selected.isNull()) painter.drawRect(selected);
}

int BoxChart::layer_at(QPoint point) const {
  double nearest = 24;
  int layer = -1;
  for (const LayerBoxes::Box& box : boxes_.boxes) {
    const QRectF area = area_of(box);
    const double distance = std::max({area.left() - point.x(), point.x() - area.right(), 0.0}) +
                            std::max({area.top() - point.y(), point.y() - area.bottom(), 0.0}) / 8;
    if (distance >= nearest) continue;
    nearest = distance;
    layer = box.layer;
  }
  return layer;
}

QString BoxChart::describe(QPoint point) const {
  const int layer = layer_at(point);
  return layer < 0 ? QString() : boxes_.describe(layer);
}

void BoxChart::click(QPoint point, Qt::KeyboardModifiers /*modifiers*/) {
  if (const int layer = layer_at(point); layer >= 0 && on_click) on_click(layer);
}

}  // namespace layerscope::gui
