#include "gui/maps/map_grid.h"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <cmath>
#include <cstring>

#include "gui/charts/canvas.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/widgets/layouts.h"

namespace layerscope::gui {
namespace {

constexpr int kPlotMargin = 4;

/// The cell under the middle of a pixel, when `cells` are stretched over `pixels`.
int cell_at(int pixel, int pixels, int cells) {
  return static_cast<int>((2 * int64_t{pixel} + 1) * cells / (2 * pixels));
}

}  // namespace

MapGrid::MapGrid() {
  name_widget(this, "Feature maps");
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  viewport()->setMouseTracking(true);
  viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
}

void MapGrid::show_maps(std::shared_ptr<const FeatureMaps> maps) {
  const bool same_shape =
      maps_ && maps->count == maps_->count && maps->height == maps_->height && maps->width == maps_->width;
  maps_ = std::move(maps);
  range_ = shows_vector() ? full_range(maps_->values).with_zero() : typical_range(maps_->values);
  if (!same_shape) set_zoom(1);
  viewport()->update();
}

void MapGrid::show_hint(const QString& hint) {
  maps_ = {};
  hint_ = hint;
  set_zoom(1);
}

void MapGrid::set_colour_map(const ColourMap& colours) {
  colours_ = &colours;
  viewport()->update();
}

void MapGrid::set_scale_each_map(bool each) {
  scale_each_map_ = each;
  viewport()->update();
}

void MapGrid::set_zoom(double zoom) {
  zoom_ = shows_tiles() && maps_->count > 1 ? std::clamp(zoom, 1.0, largest_zoom()) : 1;
  // Tied to the zoom, not to the content: a bar that came and went with the layout would change that layout.
  setVerticalScrollBarPolicy(zoom_ > 1 ? Qt::ScrollBarAlwaysOn : Qt::ScrollBarAlwaysOff);
  arrange();
}

double MapGrid::largest_zoom() const {
  if (!shows_tiles()) return 1;
  const QSize view = plot_area().size();
  const QSize smallest = TileLayout::fit(maps_->count, {maps_->width, maps_->height}, view, 1).tile;
  // A little more than fills the view, as the scroll bar that zooming brings makes the smallest tiles smaller.
  return std::max(1.0, 1.25 * view.height() / smallest.height());
}

QRect MapGrid::plot_area() const {
  return viewport()->rect().adjusted(kPlotMargin, kPlotMargin, -kPlotMargin, -fontMetrics().height() - 2 * kPlotMargin);
}

QPoint MapGrid::scroll_offset() const { return QPoint(0, verticalScrollBar()->value()) - plot_area().topLeft(); }

void MapGrid::arrange() {
  const QSize view = plot_area().size();
  tiles_ = shows_tiles() ? TileLayout::fit(maps_->count, {maps_->width, maps_->height}, view, zoom_) : TileLayout{};
  verticalScrollBar()->setRange(0, std::max(0, tiles_.height() - view.height()));
  verticalScrollBar()->setPageStep(view.height());
  verticalScrollBar()->setSingleStep(fontMetrics().height());
  viewport()->update();
}

void MapGrid::zoom_around(QPoint point, double zoom) {
  const int channel = tiles_.index_at(point + scroll_offset());
  set_zoom(zoom);
  if (channel < 0) return;
  const QRect tile = tiles_.rectangle(channel);
  const int under_cursor = tile.center().y() - point.y();
  verticalScrollBar()->setValue(std::min(tile.top(), std::max(under_cursor, tile.bottom() - plot_area().height())));
}

std::pair<int, int> MapGrid::elements_at(int x) const {
  const int pixels = plot_area().width();
  const auto first = static_cast<int>(int64_t{x} * maps_->count / pixels);
  return {first, std::max(first + 1, static_cast<int>(int64_t{x + 1} * maps_->count / pixels))};
}

QString MapGrid::describe(QPoint point) const {
  if (!maps_ || !plot_area().contains(point)) return {};
  if (shows_vector()) {
    auto [largest, end] = elements_at(point.x() - plot_area().left());
    for (int index = largest + 1; index < end; ++index) {
      if (std::abs(maps_->values[index]) > std::abs(maps_->values[largest])) largest = index;
    }
    return QString("element %1: %2").arg(largest).arg(value_text(maps_->values[largest]));
  }
  const int channel = tiles_.index_at(point + scroll_offset());
  if (channel < 0) return {};
  const QPoint inside = point + scroll_offset() - tiles_.rectangle(channel).topLeft();
  const int row = cell_at(inside.y(), tiles_.tile.height(), maps_->height);
  const int column = cell_at(inside.x(), tiles_.tile.width(), maps_->width);
  return (maps_->count > 1 ? QString("channel %1, ").arg(channel) : QString()) +
         QString("row %1, column %2: %3")
             .arg(row)
             .arg(column)
             .arg(value_text(maps_->map(channel)[row * maps_->width + column]));
}

void MapGrid::render_tile(int channel, const QRect& tile) {
  const QRect visible = tile & canvas_.rect();
  if (visible.isEmpty()) return;
  const ColourRange range = scale_each_map_ ? full_range(maps_->map(channel)) : range_;
  const float gain = range.high > range.low ? 1 / (range.high - range.low) : 0;
  std::vector<int> columns(visible.width());
  for (int x = 0; x < visible.width(); ++x) {
    columns[x] = cell_at(visible.left() + x - tile.left(), tile.width(), maps_->width);
  }
  const qsizetype stride = canvas_.bytesPerLine() / static_cast<qsizetype>(sizeof(QRgb));
  QRgb* pixels = reinterpret_cast<QRgb*>(canvas_.scanLine(visible.top())) + visible.left();
  for (int y = visible.top(), previous_row = -1; y <= visible.bottom(); ++y, pixels += stride) {
    const int row = cell_at(y - tile.top(), tile.height(), maps_->height);
    if (std::exchange(previous_row, row) == row) {
      std::memcpy(pixels, pixels - stride, columns.size() * sizeof(QRgb));
      continue;
    }
    const float* values = &maps_->map(channel)[row * maps_->width];
    for (size_t x = 0; x < columns.size(); ++x) pixels[x] = colours_->at((values[columns[x]] - range.low) * gain);
  }
}

void MapGrid::paint_tiles(QPainter& painter) {
  const QRect plot = plot_area();
  const double ratio = devicePixelRatioF();
  if (canvas_.size() != plot.size() * ratio) canvas_ = QImage(plot.size() * ratio, QImage::Format_RGB32);
  canvas_.fill(palette().color(QPalette::Base));
  const int scrolled = verticalScrollBar()->value();
  const int pitch = tiles_.pitch().height();
  const int first = scrolled / pitch * tiles_.columns;
  const int end = std::min(tiles_.count, ((scrolled + plot.height()) / pitch + 1) * tiles_.columns);
  for (int channel = first; channel < end; ++channel) {
    const QRect tile = tiles_.rectangle(channel).translated(0, -scrolled);
    render_tile(channel, {tile.topLeft() * ratio, tile.size() * ratio});
  }
  painter.drawImage(plot, canvas_);

  const int hovered = cursor_ && tiles_.count > 1 ? tiles_.index_at(*cursor_ + scroll_offset()) : -1;
  if (hovered < 0) return;
  painter.setPen(palette().color(QPalette::Text));
  painter.drawRect(tiles_.rectangle(hovered).translated(-scroll_offset()).adjusted(-1, -1, 0, 0) & plot);
}

void MapGrid::paint_vector(QPainter& painter) const {
  const QRect plot = plot_area();
  const auto y_of = [&](float value) {
    return plot.bottom() - qRound(qBound(0.0F, range_.fraction_of(value), 1.0F) * float(plot.height() - 1));
  };
  const bool separate_bars = plot.width() >= 4 * int64_t{maps_->count};
  const QColor colour = tone_colour(Tone::Measured, palette());
  for (int x = 0; x < plot.width(); ++x) {
    const auto [first, end] = elements_at(x);
    if (separate_bars && elements_at(x + 1).first != first) continue;
    const ColourRange extent = full_range(std::span(maps_->values).subspan(first, end - first)).with_zero();
    painter.fillRect(plot.left() + x, y_of(extent.high), 1, y_of(extent.low) - y_of(extent.high), colour);
  }
  painter.fillRect(plot.left(), y_of(0), plot.width(), 1, muted_colour(palette()));
}

void MapGrid::paint_footer(QPainter& painter) const {
  const QRect plot = plot_area();
  QRect footer(plot.left(), plot.bottom() + kPlotMargin, plot.width(), fontMetrics().height());
  QRect legend = footer;
  legend.setLeft(footer.right() - std::min(footer.width() / 2, 32 * fontMetrics().averageCharWidth()));
  footer.setRight(legend.left() - 2 * kPlotMargin);
  painter.setPen(muted_colour(palette()));
  // Where there is no room for both, the value under the cursor takes the legend's place.
  if (const QString value = cursor_ ? describe(*cursor_) : QString();
      fontMetrics().horizontalAdvance(value) > footer.width()) {
    painter.setPen(palette().color(QPalette::Text));
    return painter.drawText(footer | legend, Qt::AlignLeft, value);
  }
  if (shows_vector()) {
    painter.drawText(legend, Qt::AlignRight, value_text(range_.low) + " to " + value_text(range_.high));
  } else if (scale_each_map_) {
    colours_->paint_legend(painter, legend, "own min", "own max");
  } else {
    colours_->paint_legend(painter, legend, "≤ " + value_text(range_.low), "≥ " + value_text(range_.high));
  }
  QString readout = cursor_ ? describe(*cursor_) : QString();
  if (!readout.isEmpty()) {
    painter.setPen(palette().color(QPalette::Text));
  } else {
    readout = tiles_.count > 1 ? "Double-click to zoom" : "Point to read a value";
  }
  painter.drawText(footer, Qt::AlignLeft, fontMetrics().elidedText(readout, Qt::ElideLeft, footer.width()));
}

void MapGrid::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), palette().base());
  if (!maps_ || plot_area().isEmpty()) {
    paint_hint(painter, palette(), viewport()->rect(), hint_);
    return;
  }
  shows_vector() ? paint_vector(painter) : paint_tiles(painter);
  paint_footer(painter);
}

void MapGrid::resizeEvent(QResizeEvent* /*event*/) { arrange(); }

void MapGrid::mouseMoveEvent(QMouseEvent* event) {
  cursor_ = event->pos();
  viewport()->update();
}

void MapGrid::mousePressEvent(QMouseEvent* event) {
  const int channel = tiles_.index_at(event->pos() + scroll_offset());
  if (channel >= 0 && on_channel_clicked) on_channel_clicked(channel);
}

void MapGrid::mouseDoubleClickEvent(QMouseEvent* event) { zoom_around(event->pos(), zoom_ > 1 ? 1 : largest_zoom()); }

void MapGrid::wheelEvent(QWheelEvent* event) {
  if (!event->modifiers().testFlag(Qt::ControlModifier)) return QAbstractScrollArea::wheelEvent(event);
  zoom_around(event->position().toPoint(), zoom_ * std::pow(1.3, event->angleDelta().y() / 120.0));
}

void MapGrid::leaveEvent(QEvent* /*event*/) {
  cursor_.reset();
  viewport()->update();
}

}  // namespace layerscope::gui
