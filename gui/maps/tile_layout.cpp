#include "gui/maps/tile_layout.h"

#include <algorithm>

namespace layerscope::gui {
namespace {

constexpr int kSmallestTile = 3;
constexpr double kMostElongated = 8;

TileLayout with_tile_width(int width, int count, double aspect, QSize view) {
  TileLayout layout{.count = count, .gap = width < 24 ? 1 : 2, .tile = {width, std::max(1, qRound(width / aspect))}};
  layout.columns = std::clamp((view.width() + layout.gap) / layout.pitch().width(), 1, count);
  layout.origin = {(view.width() + layout.gap - layout.columns * layout.pitch().width()) / 2,
                   std::max(0, (view.height() - layout.height()) / 2)};
  return layout;
}

}  // namespace

TileLayout TileLayout::fit(int count, QSize map, QSize view, double zoom) {
  const double aspect = std::clamp(1.0 * map.width() / map.height(), 1 / kMostElongated, kMostElongated);
  const int widest = std::max(kSmallestTile, std::min(view.width(), static_cast<int>(view.height() * aspect)));
  int width = widest;
  while (width > kSmallestTile && with_tile_width(width, count, aspect, view).height() > view.height()) --width;
  return with_tile_width(std::min(widest, qRound(width * zoom)), count, aspect, view);
}

QRect TileLayout::rectangle(int index) const {
  return {origin + QPoint(index % columns * pitch().width(), index / columns * pitch().height()), tile};
}

int TileLayout::index_at(QPoint point) const {
  const QPoint offset = point - origin;
  const int index = offset.y() / pitch().height() * columns + offset.x() / pitch().width();
  return index >= 0 && index < count && rectangle(index).contains(point) ? index : -1;
}

}  // namespace layerscope::gui
