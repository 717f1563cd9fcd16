#include "gui/charts/xy_chart.h"

#include <QPainter>
#include <cmath>
#include <limits>

namespace layerscope::gui {
namespace {

bool is_finite(QPointF point) { return std::isfinite(point.x()) && std::isfinite(point.y()); }

double bar_width(const Series& series) {
  if (series.style != Series::Style::Bars) return 0;
  return series.points.size() > 1 ? std::abs(series.points[1].x() - series.points[0].x()) : 1;
}

void fit_to_data(Axis& axis, const std::vector<Series>& all, Qt::Orientation orientation) {
  if (axis.low < axis.high) return;
  double least = std::numeric_limits<double>::max();
  double greatest = -least;
  for (const Series& series : all) {
    const double reach = orientation == Qt::Horizontal ? bar_width(series) / 2 : 0;
    for (const QPointF point : series.points) {
      const double value = orientation == Qt::Horizontal ? point.x() : point.y();
      if (!is_finite(point) || (axis.logarithmic && value - reach <= 0)) continue;
      least = std::min(least, value - reach);
      greatest = std::max(greatest, value + reach);
    }
  }
  least <= greatest ? axis.fit(least, greatest) : axis.fit(1, 1);
}

}  // namespace

void XyChart::show_series(Axis x, Axis y, std::vector<Series> series) {
  series_ = std::move(series);
  plot_.x = std::move(x);
  plot_.y = std::move(y);
  fit_to_data(plot_.x, series_, Qt::Horizontal);
  fit_to_data(plot_.y, series_, Qt::Vertical);
  show_hint({});
}

void XyChart::paint(QPainter& painter, const QRect& bounds) {
  std::vector<LegendEntry> legend;
  for (const Series& series : series_) {
    if (!series.name.isEmpty()) legend.push_back({series.name, series.colour});
  }
  plot_ = paint_axes(painter, palette(), paint_legend(painter, palette(), bounds, legend), plot_.x, plot_.y);
  painter.setClipRect(plot_.area.adjusted(-6, -6, 6, 6));
  for (const Series& series : series_) paint_series(painter, series);

  const auto ring = [&](QPointF value) {
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(palette().text(), 1.5));
    painter.setBrush(Qt::NoBrush);
    if (is_finite(value)) painter.drawEllipse(plot_.point(value.x(), value.y()), 5.5, 5.5);
  };
  for (const Series& series : series_) {
    for (const int point : series.ringed) ring(series.points[point]);
  }
  if (const auto hit = pointer() ? hit_at(*pointer()) : std::nullopt) ring(series_[hit->series].points[hit->point]);
}

void XyChart::paint_series(QPainter& painter, const Series& series) const {
  painter.setRenderHint(QPainter::Antialiasing, series.style != Series::Style::Bars);
  painter.setPen(Qt::NoPen);
  painter.setBrush(series.colour);
  const double reach = 0.45 * bar_width(series);
  QPolygonF line;
  QRectF last_bar;
  for (const QPointF value : series.points) {
    if (!is_finite(value)) continue;
    if (series.style == Series::Style::Bars) {
      QRectF bar(plot_.point(value.x() - reach, value.y()), plot_.point(value.x() + reach, std::max(plot_.y.low, 0.0)));
      bar.setWidth(std::max(bar.width(), 1.0));
      bar = bar.normalized() & plot_.area;
      // Of thousands of bars, most hide behind a neighbour in the same pixel column.
      if (last_bar.toRect().contains(bar.toRect())) continue;
      painter.fillRect(last_bar = bar, series.colour);
    } else if (series.style == Series::Style::Points) {
      painter.drawEllipse(plot_.point(value.x(), value.y()), 3.5, 3.5);
    } else if (series.style == Series::Style::Dots) {
      painter.fillRect(QRect(plot_.point(value.x(), value.y()).toPoint() - QPoint(1, 1), QSize(2, 2)), series.colour);
    } else {
      line += plot_.point(value.x(), value.y());
    }
  }
  // Qt strokes a wide line through many points slowly.
  painter.setPen(QPen(series.colour, line.size() > 64 ? 1 : 1.5,
                      series.style == Series::Style::Dashes ? Qt::DashLine : Qt::SolidLine));
  painter.drawPolyline(line);
}

std::optional<XyChart::Hit> XyChart::hit_at(QPoint point) const {
  std::optional<Hit> hit;
  double nearest = 24;
  for (int index = 0; index < std::ssize(series_); ++index) {
    const Series& series = series_[index];
    for (int place = 0; place < series.points.size(); ++place) {
      const QPointF offset = plot_.point(series.points[place].x(), series.points[place].y()) - point;
      const double distance = std::hypot(offset.x(), series.style == Series::Style::Bars ? 8 : offset.y());
      if (!is_finite(series.points[place]) || !(distance < nearest)) continue;
      nearest = distance;
      hit = {index, place};
    }
  }
  return hit;
}

QString XyChart::describe(QPoint point) const {
  const std::optional<Hit> hit = hit_at(point);
  if (!hit) return {};
  const Series& series = series_[hit->series];
  if (series.note) return series.note(hit->point);
  const QPointF value = series.points[hit->point];
  return (series.name.isEmpty() ? "" : series.name + ": ") + plot_.y.text(value.y()) + " at " + plot_.x.text(value.x());
}

void XyChart::click(QPoint point, Qt::KeyboardModifiers /*modifiers*/) {
  if (const std::optional<Hit> hit = hit_at(point); hit && on_click) on_click(hit->series, hit->point);
}

}  // namespace layerscope::gui
