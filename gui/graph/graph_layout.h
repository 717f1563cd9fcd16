#pragma once

#include <QPolygonF>
#include <QRectF>
#include <vector>

#include "engine/graph/graph.h"

namespace layerscope::gui {

/// A network drawn from top to bottom on a grid, in time linear in its size. Edges keep to the gaps between boxes.
struct GraphLayout {
  static constexpr QSizeF kBox{256, 36};

  struct Edge {
    int from = 0;  ///< a box
    int to = 0;
    QPolygonF path;
  };

  /// The layers' boxes in the graph's order, then those of its inputs.
  std::vector<QRectF> boxes;
  std::vector<Edge> edges;
  QSizeF size;

  static GraphLayout of(const Graph& graph);
  /// −1 if no box is there.
  int box_at(QPointF point) const;
};

}  // namespace layerscope::gui
