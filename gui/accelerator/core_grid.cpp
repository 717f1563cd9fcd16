#include "gui/accelerator/core_grid.h"

#include <QImage>
#include <QPainter>
#include <algorithm>

namespace layerscope::gui {

CoreGrid::CoreGrid(int64_t rows, int64_t columns, const QRect& bounds) : rows_(rows), columns_(columns) {
  constexpr int kThinnest = 24;
  const double fit = std::min(static_cast<double>(bounds.height()) / static_cast<double>(rows),
                              static_cast<double>(bounds.width()) / static_cast<double>(columns));
  const double cell = fit >= 4 ? static_cast<int>(fit) : fit;
  const QSize size(static_cast<int>(cell * static_cast<double>(columns)),
                   static_cast<int>(cell * static_cast<double>(rows)));
  area_.setSize(size.expandedTo({kThinnest, kThinnest}).boundedTo(bounds.size()).expandedTo({1, 1}));
  area_.moveCenter(bounds.center());
}

QRect CoreGrid::cells(int64_t top, int64_t left, int64_t height, int64_t width) const {
  const auto corner = [this](int64_t row, int64_t column) {
    return area_.topLeft() +
           QPoint(static_cast<int>(column * area_.width() / columns_), static_cast<int>(row * area_.height() / rows_));
  };
  const QPoint size = corner(top + height, left + width) - corner(top, left);
  return {corner(top, left), QSize(size.x(), size.y()).expandedTo({1, 1})};
}

std::optional<int64_t> CoreGrid::cell_at(QPoint point) const {
  if (!area_.contains(point)) return std::nullopt;
  const QPoint inside = point - area_.topLeft();
  return inside.y() * rows_ / area_.height() * columns_ + inside.x() * columns_ / area_.width();
}

void CoreGrid::paint(QPainter& painter, const QColor& ground, const std::function<QRgb(int64_t)>& colour_of) const {
  QImage image(static_cast<int>(columns_), static_cast<int>(rows_), QImage::Format_RGB32);
  for (int row = 0; row < rows_; ++row) {
    auto* pixels = reinterpret_cast<QRgb*>(image.scanLine(row));
    for (int64_t column = 0; column < columns_; ++column) pixels[column] = colour_of(row * columns_ + column);
  }
  painter.drawImage(area_, image);
  if (area_.width() < 5 * columns_ || area_.height() < 5 * rows_) return;
  for (int64_t row = 1; row < rows_; ++row) painter.fillRect(cells(row, 0, 0, columns_), ground);
  for (int64_t column = 1; column < columns_; ++column) painter.fillRect(cells(0, column, rows_, 0), ground);
}

}  // namespace layerscope::gui
