#include "gui/maps/map_overlay.h"

#include <QPainter>

#include "gui/maps/colour_range.h"
#include "gui/style/images.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"

namespace layerscope::gui {

void MapOverlay::show_map(FeatureMaps map, const ColourMap& colours) {
  map_ = std::move(map);
  colours_ = &colours;
  show_hint({});
}

void MapOverlay::paint(QPainter& painter, const QRect& bounds) {
  if (!map_.input) return;
  const int line = fontMetrics().height();
  area_ = fitted({map_.input->width, map_.input->height}, bounds.adjusted(0, 0, 0, -line - 4));
  const ColourRange range = full_range(map_.values);
  QImage heat(map_.width, map_.height, QImage::Format_RGB32);
  std::ranges::transform(map_.values, reinterpret_cast<QRgb*>(heat.bits()),
                         [&](float value) { return colours_->at(range.fraction_of(value)); });
  painter.setRenderHint(QPainter::SmoothPixmapTransform);
  painter.drawImage(area_, image_view(*map_.input).convertToFormat(QImage::Format_Grayscale8));
  painter.setOpacity(0.6);
  painter.drawImage(area_, heat);
  painter.setOpacity(1);
  painter.setPen(muted_colour(palette()));
  colours_->paint_legend(painter, {area_.left(), area_.bottom() + 4, area_.width(), line}, value_text(range.low),
                         value_text(range.high));
}

QString MapOverlay::describe(QPoint point) const {
  if (!map_.input || !area_.contains(point)) return {};
  const int64_t row = int64_t{point.y() - area_.top()} * map_.height / area_.height();
  const int64_t column = int64_t{point.x() - area_.left()} * map_.width / area_.width();
  return QString("row %1, column %2: %3").arg(row).arg(column).arg(value_text(map_.values[row * map_.width + column]));
}

}  // namespace layerscope::gui
