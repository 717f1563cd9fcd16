#include "gui/widgets/pane_dock.h"

#include <QAction>
#include <QEvent>

namespace layerscope::gui {

PaneDock::PaneDock(const QString& title, QWidget* pane, QWidget* window) : QDockWidget(title, window) {
  setObjectName(title + " pane");
  QSizePolicy policy = pane->sizePolicy();
  policy.setRetainSizeWhenHidden(true);
  pane->setSizePolicy(policy);
  setWidget(pane);
  pane->hide();
  connect(toggleViewAction(), &QAction::triggered, this, &QWidget::raise);
  connect(this, &QDockWidget::topLevelChanged, this, &QWidget::raise);
}

/// visibilityChanged() will not do, since it misses docks that leave a group of tabs.
bool PaneDock::event(QEvent* event) {
  const QEvent::Type type = event->type();
  if (type == QEvent::Move || type == QEvent::Show || type == QEvent::Hide) {
    // Later, because a new layout brings most docks to the front in passing.
    QMetaObject::invokeMethod(this, &PaneDock::follow_place, Qt::QueuedConnection);
  }
  return QDockWidget::event(event);
}

void PaneDock::follow_place() { widget()->setVisible(isVisible() && (isFloating() || geometry().right() >= 0)); }

}  // namespace layerscope::gui
