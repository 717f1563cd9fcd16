#pragma once

#include <QString>
#include <functional>
#include <vector>

namespace layerscope::gui {

/// One axis of a chart. While `low` is not below `high`, XyChart fits it to the data.
struct Axis {
  QString title;
  double low = 0;
  double high = 0;
  bool logarithmic = false;
  bool from_zero = false;                   ///< fitting includes zero
  std::function<QString(double)> format{};  ///< four significant digits if empty

  /// Sets a range of round numbers that covers these values.
  void fit(double least, double greatest);
  /// 0 at `low` and 1 at `high`.
  double fraction_of(double value) const;
  double value_at(double fraction) const;
  /// About `count` round values within the range.
  std::vector<double> ticks(int count) const;
  QString text(double value) const;
};

}  // namespace layerscope::gui
