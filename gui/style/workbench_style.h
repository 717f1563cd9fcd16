#pragma once

#include <QProxyStyle>

#include "gui/style/theme.h"

namespace layerscope::gui {

/// Fusion, with the outlines and marks that it lacks on a dark palette, and pane buttons that stay sharp on HiDPI.
class WorkbenchStyle : public QProxyStyle {
 public:
  WorkbenchStyle() : QProxyStyle("Fusion") {}

  void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override;
  void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                   const QWidget* widget) const override;
  int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override;
  QIcon standardIcon(StandardPixmap icon, const QStyleOption* option, const QWidget* widget) const override;
  QPixmap generatedIconPixmap(QIcon::Mode mode, const QPixmap& pixmap, const QStyleOption* option) const override;

 private:
  // Qt asks for these at every paint and move of a dock.
  QIcon close_icon_ = bundled_icon("pane-close");
  QIcon float_icon_ = bundled_icon("pane-float");
};

}  // namespace layerscope::gui
