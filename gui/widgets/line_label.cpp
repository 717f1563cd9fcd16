#include "gui/widgets/line_label.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include "gui/style/text.h"

namespace layerscope::gui {

LineLabel::LineLabel(Qt::Alignment alignment) : alignment_(alignment) {
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

void LineLabel::show_text(const QString& text) {
  if (std::exchange(text_, text) != text) update();
}

bool LineLabel::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip || fontMetrics().horizontalAdvance(text_) <= width()) {
    return QWidget::event(event);
  }
  QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plain_tooltip(text_) + toolTip(), this);
  return true;
}

void LineLabel::paintEvent(QPaintEvent* /*event*/) {
  QPainter(this).drawText(rect(), int(alignment_ | Qt::AlignVCenter) | Qt::TextSingleLine,
                          fontMetrics().elidedText(text_, Qt::ElideRight, width()));
}

}  // namespace layerscope::gui
