#include "gui/tuning/difference_maps.h"

#include <QPainter>
#include <QScrollBar>
#include <array>
#include <cmath>
#include <numeric>

#include "gui/charts/canvas.h"
#include "gui/maps/colour_range.h"
#include "gui/style/colour_map.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/widgets/layouts.h"

namespace layerscope::gui {
namespace {

constexpr int kTileGap = 4;
constexpr int kNarrowestCell = 270;

QImage map_image(std::span<const float> values, int width, ColourRange range, const ColourMap& colours) {
  QImage image(width, static_cast<int>(values.size()) / width, QImage::Format_RGB32);
  std::ranges::transform(values, reinterpret_cast<QRgb*>(image.bits()),
                         [&](float value) { return colours.at(range.fraction_of(value)); });
  return image;
}

}  // namespace

DifferenceMaps::DifferenceMaps() {
  name_widget(this, "Difference maps",
              "The first two maps of a channel share one colour scale. The third has its own, from zero.");
  setFrameShape(QFrame::NoFrame);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
}

void DifferenceMaps::show_comparison(std::shared_ptr<const LayerComparison> comparison, bool worst_first) {
  if (!comparison_ || comparison_->exact.layer != comparison->exact.layer) verticalScrollBar()->setValue(0);
  comparison_ = std::move(comparison);
  order_.resize(comparison_->exact.count);
  std::iota(order_.begin(), order_.end(), 0);
  if (worst_first)
    std::ranges::stable_sort(order_, std::greater(), [&](int channel) { return comparison_->channel_errors[channel]; });
  arrange();
}

void DifferenceMaps::show_hint(const QString& hint) {
  hint_ = hint;
  comparison_.reset();
  order_.clear();
  arrange();
}

int DifferenceMaps::columns() const { return std::max(1, viewport()->width() / kNarrowestCell); }

QSize DifferenceMaps::tile_size() const {
  const int width = std::max(1, (viewport()->width() / columns() - 2 * kTileGap) / 3 - kTileGap);
  if (shows_numbers()) return {width, fontMetrics().height()};
  const FeatureMaps& maps = comparison_->exact;
  return {width, static_cast<int>(std::clamp<int64_t>(int64_t{width} * maps.height / maps.width, 8, 2 * width + 8))};
}

QSize DifferenceMaps::cell_size() const {
  return {viewport()->width() / columns(), tile_size().height() + fontMetrics().height() + kTileGap};
}

void DifferenceMaps::arrange() {
  const int rows = (static_cast<int>(order_.size()) + columns() - 1) / columns();
  const int height = comparison_ ? rows * cell_size().height() + fontMetrics().height() : 0;
  verticalScrollBar()->setRange(0, std::max(0, height - viewport()->height()));
  verticalScrollBar()->setPageStep(viewport()->height());
  verticalScrollBar()->setSingleStep(2 * fontMetrics().height());
  viewport()->update();
}

void DifferenceMaps::resizeEvent(QResizeEvent* /*event*/) { arrange(); }

void DifferenceMaps::paint_channel(QPainter& painter, int channel, QPoint corner) const {
  const std::span<const float> exact = comparison_->exact.map(channel);
  const std::span<const float> rounded = comparison_->rounded.map(channel);
  std::vector<float> errors(exact.size());
  std::ranges::transform(exact, rounded, errors.begin(),
                         [](float left, float right) { return std::abs(left - right); });

  const int line = fontMetrics().height();
  painter.setPen(muted_colour(palette()));
  painter.drawText(
      QRect(corner, QSize(cell_size().width(), line)),
      QString("Channel %1, RMS error %2").arg(channel).arg(value_text(comparison_->channel_errors[channel])));
  painter.setPen(palette().color(QPalette::Text));
  QRect tile(corner + QPoint(0, line), tile_size());
  for (const std::span<const float> values : {exact, rounded, std::span<const float>(errors)}) {
    const bool is_error = values.data() == errors.data();
    if (shows_numbers()) {
      painter.drawText(tile, Qt::AlignCenter, value_text(values[0]));
    } else {
      painter.drawImage(tile, map_image(values, comparison_->exact.width,
                                        is_error ? full_range(errors).with_zero() : full_range(exact),
                                        is_error ? ColourMap::magma() : ColourMap::viridis()));
    }
    tile.translate(tile.width() + kTileGap, 0);
  }
}

void DifferenceMaps::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), palette().base());
  if (!comparison_) return paint_hint(painter, palette(), viewport()->rect(), hint_);

  const QSize cell = cell_size();
  const int line = fontMetrics().height();
  const int scrolled = verticalScrollBar()->value();
  for (int place = scrolled / cell.height() * columns(); place < std::ssize(order_); ++place) {
    const QPoint corner(place % columns() * cell.width() + kTileGap,
                        line + place / columns() * cell.height() - scrolled);
    if (corner.y() > viewport()->height()) break;
    paint_channel(painter, order_[place], corner);
  }
  painter.fillRect(0, 0, viewport()->width(), line, palette().window());
  const std::array titles{"fp32", "Quantised", "Difference"};
  for (int tile = 0; tile < 3 * columns(); ++tile) {
    const int left = tile / 3 * cell.width() + kTileGap + tile % 3 * (tile_size().width() + kTileGap);
    painter.drawText(QRect(left, 0, tile_size().width(), line), Qt::AlignCenter, titles[tile % 3]);
  }
}

}  // namespace layerscope::gui
