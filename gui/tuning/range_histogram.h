#pragma once

#include <functional>
#include <optional>

#include "engine/quantize/value_range.h"
#include "gui/charts/canvas.h"
#include "gui/charts/plot.h"

namespace layerscope::gui {

/// A tensor's values over the calibration samples, with the ends of its range as handles that can be dragged.
class RangeHistogram : public Canvas {
 public:
  RangeHistogram();

  /// Without a range there are no handles.
  void show_values(const ChannelStatistics& statistics, std::optional<ValueRange> range);
  QString describe(QPoint point) const override;
  /// Where a value lies, once it is painted.
  QPoint point_of(double value) const;

  std::function<void(ValueRange)> on_range_set;

 protected:
  void paint(QPainter& painter, const QRect& bounds) override;
  void click(QPoint point, Qt::KeyboardModifiers modifiers) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  using End = float ValueRange::*;

  End handle_at(QPoint point) const;
  double value_at(QPoint point) const;
  /// The share of the values in each of the bars, which are evenly spaced.
  std::vector<double> bars(int count) const;

  Histogram histogram_;
  std::optional<ValueRange> range_;
  ValueRange range_before_drag_;
  End dragged_ = nullptr;
  Plot plot_;
};

}  // namespace layerscope::gui
