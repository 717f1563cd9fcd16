#pragma once

#include <QRect>

namespace layerscope::gui {

/// Equal tiles in rows, centred in a view and growing downwards out of it.
struct TileLayout {
  int count = 0;
  int columns = 1;
  int gap = 1;
  QSize tile{1, 1};
  QPoint origin;

  /// At zoom 1 the tiles are as large as they can be with all in view; they grow until one fills it.
  static TileLayout fit(int count, QSize map, QSize view, double zoom);

  QSize pitch() const { return tile + QSize(gap, gap); }
  int height() const { return (count + columns - 1) / columns * pitch().height() - gap; }
  QRect rectangle(int index) const;
  /// −1 in a gap or outside.
  int index_at(QPoint point) const;
};

}  // namespace layerscope::gui
