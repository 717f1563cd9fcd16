#include "gui/graph/graph_layout.h"

#include <algorithm>
#include <array>

namespace layerscope::gui {
namespace {

constexpr double kRowGap = 16;
constexpr double kGutter = 32;
constexpr int kLanes = 3;

struct Cell {
  int row = 0;
  int column = 0;

  QRectF box() const {
    return {QPointF(kGutter + column * (GraphLayout::kBox.width() + kGutter),
                    kRowGap + row * (GraphLayout::kBox.height() + kRowGap)),
            GraphLayout::kBox};
  }
};

/// For each box, those that feed it.
std::vector<std::vector<int>> feeders_of(const Graph& graph) {
  std::vector<int> box_of_value = graph.producers();
  for (size_t input = 0; input < graph.inputs.size(); ++input) {
    box_of_value[graph.inputs[input].value] = static_cast<int>(graph.layers.size() + input);
  }
  std::vector<std::vector<int>> feeders(graph.layers.size());
  for (size_t layer = 0; layer < graph.layers.size(); ++layer) {
    for (const ValueId input : graph.layers[layer].inputs) {
      if (box_of_value[input] >= 0) feeders[layer].push_back(box_of_value[input]);
    }
  }
  return feeders;
}

/// A layer goes below all that feed it, and as far left as they and its row allow.
std::vector<Cell> place_boxes(const std::vector<std::vector<int>>& feeders, int inputs) {
  std::vector<Cell> cells(feeders.size());
  for (int input = 0; input < inputs; ++input) cells.push_back({0, input});
  std::vector<int> next_column(feeders.size() + 2);
  for (size_t layer = 0; layer < feeders.size(); ++layer) {
    Cell cell{1, feeders[layer].empty() ? 0 : cells[feeders[layer][0]].column};
    for (const int feeder : feeders[layer]) {
      cell = {std::max(cell.row, cells[feeder].row + 1), std::min(cell.column, cells[feeder].column)};
    }
    cell.column = std::max(cell.column, next_column[cell.row]);
    next_column[cell.row] = cell.column + 1;
    cells[layer] = cell;
  }
  return cells;
}

}  // namespace

GraphLayout GraphLayout::of(const Graph& graph) {
  const std::vector<std::vector<int>> feeders = feeders_of(graph);
  const std::vector<Cell> cells = place_boxes(feeders, static_cast<int>(graph.inputs.size()));
  GraphLayout layout;
  int columns = 1;
  for (const Cell& cell : cells) {
    layout.boxes.push_back(cell.box());
    layout.size = layout.size.expandedTo({cell.box().right() + kGutter, cell.box().bottom() + kRowGap});
    columns = std::max(columns, cell.column + 1);
  }

  // An edge that skips rows runs down the gutter to the left of its source, in the lane that has been free longest.
  std::vector<std::array<int, kLanes>> busy_until(columns);
  for (size_t layer = 0; layer < feeders.size(); ++layer) {
    const QRectF& to = layout.boxes[layer];
    for (const int feeder : feeders[layer]) {
      const QRectF& from = layout.boxes[feeder];
      QPolygonF& path = layout.edges.emplace_back(Edge{feeder, static_cast<int>(layer)}).path;
      if (cells[feeder].row + 1 == cells[layer].row) {
        const double turn = from.bottom() + kRowGap / 2;
        path = QList<QPointF>{{from.center().x(), from.bottom()},
                              {from.center().x(), turn},
                              {to.center().x(), turn},
                              {to.center().x(), to.top()}};
        continue;
      }
      std::array<int, kLanes>& lanes = busy_until[cells[feeder].column];
      auto* lane = std::ranges::find_if(lanes, [&](int row) { return row <= cells[feeder].row; });
      if (lane == lanes.end()) lane = std::ranges::min_element(lanes);
      *lane = cells[layer].row;
      const double x = from.left() - kGutter * static_cast<double>(lane - lanes.begin() + 1) / (kLanes + 1);
      const double start = from.bottom() - kBox.height() / 4;
      const double turn = to.top() - kRowGap / 2;
      const double end = to.left() + kGutter;
      path = QList<QPointF>{{from.left(), start}, {x, start}, {x, turn}, {end, turn}, {end, to.top()}};
    }
  }
  return layout;
}

int GraphLayout::box_at(QPointF point) const {
  const auto box = std::ranges::find_if(boxes, [&](const QRectF& area) { return area.contains(point); });
  return box == boxes.end() ? -1 : static_cast<int>(box - boxes.begin());
}

}  // namespace layerscope::gui
