#include "gui/style/workbench_style.h"

#include <QPainter>
#include <QStyleOption>

namespace layerscope::gui {

void WorkbenchStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                                   const QWidget* widget) const {
  QProxyStyle::drawPrimitive(element, option, painter, widget);
  if (element != PE_IndicatorCheckBox && element != PE_FrameMenu) return;
  painter->save();
  painter->setPen(option->palette.color(QPalette::Disabled, QPalette::Text));
  painter->setBrush(Qt::NoBrush);
  painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
  painter->restore();
}

void WorkbenchStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                                 const QWidget* widget) const {
  if (element != CE_TabBarTabShape) return QProxyStyle::drawControl(element, option, painter, widget);
  const QRect& tab = option->rect;
  if (option->state & State_Selected) {
    painter->fillRect(tab.left() + 4, tab.bottom() - 1, tab.width() - 8, 2,
                      tone_colour(Tone::Measured, option->palette));
  }
}

int WorkbenchStyle::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const {
  if (metric == PM_MenuPanelWidth) return 1;
  if (metric == PM_FocusFrameHMargin) return 4;  // the margin of text in table cells
  if (metric == PM_TabBarTabVSpace) return 8;
  return QProxyStyle::pixelMetric(metric, option, widget);
}

QIcon WorkbenchStyle::standardIcon(StandardPixmap icon, const QStyleOption* option, const QWidget* widget) const {
  if (icon == SP_TitleBarCloseButton || icon == SP_DockWidgetCloseButton) return close_icon_;
  if (icon == SP_TitleBarNormalButton) return float_icon_;
  return QProxyStyle::standardIcon(icon, option, widget);
}

QPixmap WorkbenchStyle::generatedIconPixmap(QIcon::Mode mode, const QPixmap& pixmap, const QStyleOption* option) const {
  if (mode != QIcon::Disabled) return QProxyStyle::generatedIconPixmap(mode, pixmap, option);
  QPixmap faded = pixmap;
  QPainter painter(&faded);
  painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
  painter.fillRect(faded.rect(), option->palette.color(QPalette::Disabled, QPalette::Text));
  painter.end();
  return faded;
}

}  // namespace layerscope::gui
