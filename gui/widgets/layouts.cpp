#include "gui/widgets/layouts.h"

#include <QMenu>
#include <QScrollArea>
#include <QToolButton>

#include "gui/style/text.h"

namespace layerscope::gui {

void name_widget(QWidget* widget, const QString& name, const QString& tooltip) {
  widget->setObjectName(name);
  widget->setAccessibleName(name);
  widget->setToolTip(plain_tooltip(tooltip));
}

QVBoxLayout* pane_column(QWidget* pane) {
  auto* column = new QVBoxLayout(pane);
  column->setContentsMargins(4, 4, 4, 4);
  column->setSpacing(4);
  return column;
}

QHBoxLayout* row_of(std::initializer_list<QWidget*> widgets) {
  auto* row = new QHBoxLayout;
  row->setSpacing(6);
  for (QWidget* widget : widgets) widget ? row->addWidget(widget) : row->addStretch();
  return row;
}

QToolButton* menu_button(const QString& name, const QString& tooltip) {
  auto* button = named<QToolButton>(name, tooltip);
  button->setText(name);
  button->setMenu(new QMenu(button));
  button->menu()->setToolTipsVisible(true);
  button->setPopupMode(QToolButton::InstantPopup);
  return button;
}

QWidget* scrolling(QWidget* content) {
  auto* area = new QScrollArea;
  area->setFrameShape(QFrame::NoFrame);
  area->setWidgetResizable(true);
  area->setWidget(content);
  return area;
}

}  // namespace layerscope::gui
