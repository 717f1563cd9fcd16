#pragma once

#include <QPolygonF>
#include <functional>

#include "gui/charts/canvas.h"
#include "gui/charts/plot.h"

namespace layerscope::gui {

struct Series {
  enum class Style { Line, Dashes, Points, Dots, Bars };

  QString name;  ///< in the legend, unless empty
  Style style = Style::Line;
  QColor colour;
  QPolygonF points;                          ///< those that are not finite are left out; bars are evenly spaced
  std::function<QString(int point)> note{};  ///< what hovering says; without it, the coordinates show
  std::vector<int> ringed{};                 ///< points that are marked as selected
};

/// For a series with few points, whose notes cost little to write in advance. The last one serves all later points.
inline std::function<QString(int)> listed_notes(const QStringList& notes) {
  return [notes](int point) { return notes.value(point, notes.back()); };
}

/// Lines, points and bars over two axes, with a legend and a read-out of the point nearest the cursor.
class XyChart : public Canvas {
 public:
  using Canvas::Canvas;

  /// Ends the empty state.
  void show_series(Axis x, Axis y, std::vector<Series> series);
  const std::vector<Series>& series() const { return series_; }
  QString describe(QPoint point) const override;

  std::function<void(int series, int point)> on_click;

 protected:
  void paint(QPainter& painter, const QRect& bounds) override;
  void click(QPoint point, Qt::KeyboardModifiers modifiers) override;

 private:
  struct Hit {
    int series = 0;
    int point = 0;
  };

  std::optional<Hit> hit_at(QPoint point) const;
  void paint_series(QPainter& painter, const Series& series) const;

  Plot plot_;
  std::vector<Series> series_;
};

}  // namespace layerscope::gui
