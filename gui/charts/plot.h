#pragma once

#include <QColor>
#include <QPalette>
#include <QRect>
#include <vector>

#include "gui/charts/axis.h"

class QPainter;

namespace layerscope::gui {

/// Where values lie on a painted plot.
struct Plot {
  QRectF area;
  Axis x;
  Axis y;

  QPointF point(double x_value, double y_value) const {
    return {area.left() + x.fraction_of(x_value) * area.width(),
            area.bottom() - y.fraction_of(y_value) * area.height()};
  }
};

/// Paints grid, ticks and titles within `bounds`, and returns the room that is left for data.
Plot paint_axes(QPainter& painter, const QPalette& palette, const QRect& bounds, const Axis& x, const Axis& y);

struct LegendEntry {
  QString name;
  QColor colour;
};

/// Paints the entries in lines from the top of `bounds`, and returns the room below them.
QRect paint_legend(QPainter& painter, const QPalette& palette, const QRect& bounds,
                   const std::vector<LegendEntry>& entries);

/// Colours for kinds of things, which people with colour blindness can tell apart. They repeat after eight.
QColor series_colour(int index);

}  // namespace layerscope::gui
