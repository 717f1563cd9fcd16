#include "gui/charts/canvas.h"

#include <QMouseEvent>
#include <QPainter>

#include "gui/style/theme.h"
#include "gui/widgets/layouts.h"

namespace layerscope::gui {

Canvas::Canvas(const QString& name) {
  name_widget(this, name);
  setMouseTracking(true);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setMinimumSize(80, 60);
}

void Canvas::show_hint(const QString& hint) {
  hint_ = hint;
  update();
}

void Canvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  if (!hint_.isEmpty()) return paint_hint(painter, palette(), rect(), hint_);
  painter.setPen(palette().color(QPalette::Text));
  painter.save();
  paint(painter, rect().adjusted(6, 4, -6, -4));
  painter.restore();
  if (pointer_) paint_callout(painter, palette(), rect(), *pointer_, describe(*pointer_));
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
  pointer_ = event->pos();
  update();
}

void Canvas::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton && hint_.isEmpty()) click(event->pos(), event->modifiers());
}

void Canvas::leaveEvent(QEvent* /*event*/) {
  pointer_.reset();
  update();
}

void paint_callout(QPainter& painter, const QPalette& palette, const QRect& bounds, QPoint point, const QString& text) {
  if (text.isEmpty()) return;
  constexpr int kOffset = 14;
  const QMargins padding(6, 3, 6, 3);
  QRect box = painter.fontMetrics().boundingRect(bounds - padding, Qt::TextWordWrap, text) + padding;
  box.moveTopLeft(point + QPoint(kOffset, kOffset));
  if (box.right() >= bounds.right()) box.moveLeft(std::max(bounds.left(), point.x() - kOffset - box.width()));
  if (box.bottom() >= bounds.bottom()) box.moveTop(std::max(bounds.top(), point.y() - kOffset - box.height()));
  painter.setPen(palette.color(QPalette::Mid));
  painter.setBrush(palette.toolTipBase());
  painter.drawRect(box);
  painter.setPen(palette.color(QPalette::ToolTipText));
  painter.drawText(box - padding, Qt::TextWordWrap, text);
}

void paint_hint(QPainter& painter, const QPalette& palette, const QRect& bounds, const QString& hint) {
  painter.setPen(muted_colour(palette));
  painter.drawText(bounds.adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap, hint);
}

}  // namespace layerscope::gui
