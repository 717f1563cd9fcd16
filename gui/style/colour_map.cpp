#include "gui/style/colour_map.h"

#include <QImage>
#include <QPainter>

namespace layerscope::gui {

ColourMap::ColourMap(std::initializer_list<QRgb> stops) {
  const int spans = static_cast<int>(stops.size()) - 1;
  for (int index = 0; index < 256; ++index) {
    const double position = index * spans / 255.0;
    const int span = std::min(static_cast<int>(position), spans - 1);
    const auto mix = [&](int (*part)(QRgb)) {
      const int from = part(std::data(stops)[span]);
      return qRound(from + (part(std::data(stops)[span + 1]) - from) * (position - span));
    };
    colours_[index] = qRgb(mix(qRed), mix(qGreen), mix(qBlue));
  }
}

// Nine stops each of viridis and magma, by Nathaniel J. Smith, Stéfan van der Walt and Eric Firing (CC0).
const ColourMap& ColourMap::viridis() {
  static const ColourMap map{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
  return map;
}

const ColourMap& ColourMap::magma() {
  static const ColourMap map{0x000004, 0x1c1044, 0x4f127b, 0x812581, 0xb5367a, 0xe55064, 0xfb8761, 0xfec287, 0xfcfdbf};
  return map;
}

const ColourMap& ColourMap::grey() {
  static const ColourMap map{0x000000, 0xffffff};
  return map;
}

void ColourMap::paint_legend(QPainter& painter, const QRect& area, const QString& low, const QString& high) const {
  constexpr int kGap = 5;
  constexpr int kThickness = 8;
  const QFontMetrics metrics = painter.fontMetrics();
  const int left = area.left() + metrics.horizontalAdvance(low) + kGap;
  const int right = area.right() - metrics.horizontalAdvance(high) - kGap;
  painter.drawText(area, Qt::AlignLeft | Qt::AlignVCenter, low);
  painter.drawText(area, Qt::AlignRight | Qt::AlignVCenter, high);
  const QImage ramp(reinterpret_cast<const uchar*>(colours_.data()), 256, 1, QImage::Format_RGB32);
  painter.drawImage(QRect(left, area.center().y() - kThickness / 2 + 1, std::max(0, right - left), kThickness), ramp);
}

}  // namespace layerscope::gui
