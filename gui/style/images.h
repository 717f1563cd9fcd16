#pragma once

#include <QImage>

#include "engine/vision/frame.h"

namespace layerscope::gui {

/// Shares the frame's pixels, so it must not outlive the frame.
inline QImage image_view(const Frame& frame) {
  return {frame.rgb.data(), frame.width, frame.height, static_cast<qsizetype>(frame.stride()), QImage::Format_RGB888};
}

/// The largest rectangle of these proportions in the middle of `bounds`.
inline QRect fitted(QSize size, const QRect& bounds) {
  QRect area({}, size.scaled(bounds.size(), Qt::KeepAspectRatio).expandedTo({1, 1}));
  area.moveCenter(bounds.center());
  return area;
}

}  // namespace layerscope::gui
