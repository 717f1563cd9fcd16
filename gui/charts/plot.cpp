#include "gui/charts/plot.h"

#include <QPainter>
#include <array>

#include "gui/style/theme.h"

namespace layerscope::gui {

Plot paint_axes(QPainter& painter, const QPalette& palette, const QRect& bounds, const Axis& x, const Axis& y) {
  constexpr int kGap = 5;
  const QFontMetrics metrics = painter.fontMetrics();
  const int line = metrics.height();
  Plot plot{bounds.adjusted(0, y.title.isEmpty() ? line / 2 : 3 * line / 2, -2 * metrics.averageCharWidth(),
                            x.title.isEmpty() ? -line - 2 : -2 * line - 2),
            x, y};
  const std::vector<double> rows = y.ticks(std::max(2, qRound(plot.area.height() / (2 * line))));
  int widest = 0;
  for (const double value : rows) widest = std::max(widest, metrics.horizontalAdvance(y.text(value)));
  plot.area.setLeft(bounds.left() + widest + kGap);

  QColor grid = palette.color(QPalette::Mid);
  grid.setAlpha(130);
  painter.setPen(muted_colour(palette));
  for (const double value : rows) {
    const int top = qRound(plot.point(x.low, value).y());
    painter.fillRect(QRectF(plot.area.left(), top, plot.area.width(), 1), grid);
    painter.drawText(QRect(bounds.left(), top - line / 2, widest, line), Qt::AlignRight, y.text(value));
  }
  const int label_width = metrics.horizontalAdvance(x.text(x.high)) + 6 * metrics.averageCharWidth();
  for (const double value : x.ticks(std::max(2, qRound(plot.area.width() / label_width)))) {
    const int left = qRound(plot.point(value, y.low).x());
    painter.fillRect(QRectF(left, plot.area.top(), 1, plot.area.height()), grid);
    const int width = metrics.horizontalAdvance(x.text(value)) + 1;
    const QRectF label(std::min(left - width / 2, bounds.right() - width), plot.area.bottom() + 2, width, line);
    painter.drawText(label, Qt::AlignHCenter, x.text(value));
  }
  painter.drawText(bounds, Qt::AlignLeft | Qt::AlignTop, y.title);
  painter.drawText(bounds, Qt::AlignHCenter | Qt::AlignBottom, x.title);
  return plot;
}

QRect paint_legend(QPainter& painter, const QPalette& palette, const QRect& bounds,
                   const std::vector<LegendEntry>& entries) {
  if (entries.empty()) return bounds;
  const int line = painter.fontMetrics().height();
  const int swatch = 2 * line / 3;
  painter.setPen(palette.color(QPalette::Text));
  QPoint place = bounds.topLeft();
  for (const LegendEntry& entry : entries) {
    const int width = line + painter.fontMetrics().horizontalAdvance(entry.name);
    if (place.x() > bounds.left() && place.x() + width > bounds.right()) place = {bounds.left(), place.y() + line};
    painter.fillRect(place.x(), place.y() + (line - swatch) / 2, swatch, swatch, entry.colour);
    painter.drawText(QRect(place + QPoint(line, 0), QSize(width, line)), Qt::TextSingleLine, entry.name);
    place.rx() += width + swatch;
  }
  return {QPoint(bounds.left(), place.y() + line + 2), bounds.bottomRight()};
}

// After Okabe and Ito, with grey in place of black so that the last shows on a dark ground too.
QColor series_colour(int index) {
  constexpr std::array<QRgb, 8> kColours{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7,
                                         0x56b4e9, 0xd55e00, 0xc9bd2a, 0x8c8c8c};
  return kColours[index % kColours.size()];
}

}  // namespace layerscope::gui
