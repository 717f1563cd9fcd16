#pragma once

#include <QColor>
#include <QRect>
#include <functional>
#include <optional>

class QPainter;

namespace layerscope::gui {

/// Rows × columns of cells, as large as fit into an area. They are square unless that would make the grid a sliver.
class CoreGrid {
 public:
  CoreGrid() = default;
  CoreGrid(int64_t rows, int64_t columns, const QRect& bounds);

  const QRect& area() const { return area_; }
  QRect cells(int64_t top, int64_t left, int64_t height, int64_t width) const;
  /// Row-major.
  std::optional<int64_t> cell_at(QPoint point) const;

  /// Lines of `ground` part the cells where there is room.
  void paint(QPainter& painter, const QColor& ground, const std::function<QRgb(int64_t cell)>& colour_of) const;

 private:
  int64_t rows_ = 1;
  int64_t columns_ = 1;
  QRect area_;
};

}  // namespace layerscope::gui
