#pragma once

#include <QColor>
#include <QRect>
#include <QString>
#include <array>
#include <initializer_list>

class QPainter;

namespace layerscope::gui {

/// 256 colours of evenly rising lightness.
class ColourMap {
 public:
  static const ColourMap& viridis();
  static const ColourMap& magma();
  static const ColourMap& grey();

  /// Fractions outside 0…1 take the nearer end, and NaN the low one.
  QRgb at(float fraction) const { return colours_[fraction > 0 ? (fraction < 1 ? int(fraction * 256) : 255) : 0]; }

  /// Paints "low ▬▬▬ high" into `area`, in the painter's pen and font.
  void paint_legend(QPainter& painter, const QRect& area, const QString& low, const QString& high) const;

 private:
  ColourMap(std::initializer_list<QRgb> stops);

  std::array<QRgb, 256> colours_{};
};

}  // namespace layerscope::gui
