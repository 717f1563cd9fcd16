#pragma once

#include <QAbstractScrollArea>
#include <QImage>
#include <functional>
#include <memory>
#include <optional>

#include "engine/live/feature_maps.h"
#include "gui/maps/colour_range.h"
#include "gui/maps/tile_layout.h"
#include "gui/style/colour_map.h"

namespace layerscope::gui {

/// Draws maps as a grid of tiles, and a vector as bars. A repaint costs what the view holds, not what the tensor does.
class MapGrid : public QAbstractScrollArea {
 public:
  MapGrid();

  void show_maps(std::shared_ptr<const FeatureMaps> maps);
  void show_hint(const QString& hint);
  void set_colour_map(const ColourMap& colours);
  void set_scale_each_map(bool each);
  void set_zoom(double zoom);

  const std::shared_ptr<const FeatureMaps>& maps() const { return maps_; }
  /// "channel 3, row 5, column 7: 0.25" for a point of the viewport; empty where there is no value.
  QString describe(QPoint point) const;

  std::function<void(int)> on_channel_clicked;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  bool shows_vector() const { return maps_ && maps_->height * maps_->width == 1; }
  bool shows_tiles() const { return maps_ && !shows_vector(); }
  double largest_zoom() const;
  QRect plot_area() const;
  QPoint scroll_offset() const;
  void arrange();
  void zoom_around(QPoint point, double zoom);
  void render_tile(int channel, const QRect& tile);
  void paint_tiles(QPainter& painter);
  void paint_vector(QPainter& painter) const;
  void paint_footer(QPainter& painter) const;
  /// The elements that a pixel column of the bar chart covers, as first and one past the last.
  std::pair<int, int> elements_at(int x) const;

  std::shared_ptr<const FeatureMaps> maps_;
  ColourRange range_;
  TileLayout tiles_;
  QImage canvas_;
  QString hint_;
  const ColourMap* colours_ = &ColourMap::viridis();
  std::optional<QPoint> cursor_;
  double zoom_ = 1;
  bool scale_each_map_ = false;
};

}  // namespace layerscope::gui
