#include "gui/tuning/range_histogram.h"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "gui/style/text.h"
#include "gui/style/theme.h"

namespace layerscope::gui {
namespace {

constexpr int kHandleReach = 8;
constexpr double kSmallestShare = 1e-7;

}  // namespace

RangeHistogram::RangeHistogram() : Canvas("Histogram") {}

void RangeHistogram::show_values(const ChannelStatistics& statistics, std::optional<ValueRange> range) {
  if (dragged_ != nullptr) return;
  histogram_ = statistics.histogram;
  range_ = range;
  const ValueRange seen = seen_range(statistics);
  const ValueRange shown{std::min(seen.low, range.value_or(seen).low), std::max(seen.high, range.value_or(seen).high)};
  plot_.x = {.low = shown.low - 0.03 * shown.span(), .high = shown.low + 1.1 * shown.span()};
  plot_.y = {.title = "Share", .low = kSmallestShare, .high = 1, .logarithmic = true};
  plot_.y.format = [](double share) { return QString::number(share, 'g', 1); };
  show_hint({});
}

std::vector<double> RangeHistogram::bars(int count) const {
  // Far from zero a bin is wider than a bar, so it is spread over the stretch that it stands for.
  constexpr int kPartsOfBin = 8;
  std::vector<double> shares(count);
  for (size_t bin = 0; bin < histogram_.centres.size(); ++bin) {
    const double centre = histogram_.centres[bin];
    const double width = centre == 0 ? 0 : std::ldexp(1, std::ilogb(centre) - 4);
    for (int part = 0; part < kPartsOfBin; ++part) {
      const double value = centre + width * ((part + 0.5) / kPartsOfBin - 0.5);
      const auto bar = static_cast<int>(std::clamp(plot_.x.fraction_of(value) * count, 0.0, count - 1.0));
      shares[bar] += histogram_.shares[bin] / kPartsOfBin;
    }
  }
  return shares;
}

void RangeHistogram::paint(QPainter& painter, const QRect& bounds) {
  plot_ = paint_axes(painter, palette(), bounds, plot_.x, plot_.y);
  const std::vector<double> shares = bars(std::clamp(static_cast<int>(plot_.area.width() / 4), 1, 100));
  const double width = plot_.area.width() / static_cast<double>(shares.size());
  for (size_t bar = 0; bar < shares.size(); ++bar) {
    if (shares[bar] <= kSmallestShare) continue;
    const double left = plot_.area.left() + static_cast<double>(bar) * width;
    const bool clipped = range_ && (left + width < point_of(range_->low).x() || left > point_of(range_->high).x());
    painter.fillRect(QRectF(QPointF(left, plot_.point(0, shares[bar]).y()), QPointF(left + width, plot_.area.bottom())),
                     tone_colour(clipped ? Tone::Error : Tone::Measured, palette()));
  }
  if (!range_) return;
  const QColor colour = tone_colour(Tone::Warning, palette());
  for (const float end : {range_->low, range_->high}) {
    const int x = point_of(end).x();
    painter.fillRect(QRectF(x - 1, plot_.area.top(), 2, plot_.area.height()), colour);
    painter.fillRect(QRectF(x - 4, plot_.area.top(), 8, 14), colour);
  }
}

QPoint RangeHistogram::point_of(double value) const {
  return QPointF(plot_.point(value, 1).x(), plot_.area.center().y()).toPoint();
}

double RangeHistogram::value_at(QPoint point) const {
  return plot_.x.value_at(std::clamp((point.x() - plot_.area.left()) / plot_.area.width(), 0.0, 1.0));
}

RangeHistogram::End RangeHistogram::handle_at(QPoint point) const {
  if (!range_ || !hint().isEmpty() || plot_.area.isEmpty()) return nullptr;
  const auto distance = [&](End end) { return std::abs(point_of((*range_).*end).x() - point.x()); };
  const End nearer = distance(&ValueRange::low) < distance(&ValueRange::high) ? &ValueRange::low : &ValueRange::high;
  return distance(nearer) <= kHandleReach ? nearer : nullptr;
}

QString RangeHistogram::describe(QPoint point) const {
  if (dragged_ == nullptr && handle_at(point) == nullptr)
    return plot_.area.contains(point) ? value_text(value_at(point)) : QString();
  return QString("%1 to %2 clips %3%4")
      .arg(value_text(range_->low), value_text(range_->high),
           value_text(100 * share_outside(histogram_, *range_)) + '%',
           dragged_ != nullptr ? "" : "\nDrag to set one range for all channels");
}

void RangeHistogram::click(QPoint point, Qt::KeyboardModifiers /*modifiers*/) {
  dragged_ = handle_at(point);
  range_before_drag_ = range_.value_or(ValueRange());
}

void RangeHistogram::mouseMoveEvent(QMouseEvent* event) {
  if (dragged_ != nullptr) {
    ValueRange moved = *range_;
    moved.*dragged_ = static_cast<float>(value_at(event->pos()));
    moved = {std::min(moved.low, 0.0F), std::max(moved.high, 0.0F)};
    if (moved.high > moved.low) range_ = moved;
  }
  setCursor(dragged_ != nullptr || handle_at(event->pos()) != nullptr ? Qt::SizeHorCursor : Qt::ArrowCursor);
  Canvas::mouseMoveEvent(event);
}

void RangeHistogram::mouseReleaseEvent(QMouseEvent* /*event*/) {
  if (std::exchange(dragged_, nullptr) != nullptr && range_ != range_before_drag_) on_range_set(*range_);
}

}  // namespace layerscope::gui
