#pragma once

#include <QBoxLayout>
#include <QWidget>
#include <initializer_list>

class QToolButton;

namespace layerscope::gui {

/// Gives a widget the name by which screen readers and tests find it, and a tooltip in plain text.
void name_widget(QWidget* widget, const QString& name, const QString& tooltip = {});

template <typename Widget>
Widget* named(const QString& name, const QString& tooltip = {}) {
  auto* widget = new Widget;
  name_widget(widget, name, tooltip);
  return widget;
}

/// The layout of a pane, with the margins that all panes share.
QVBoxLayout* pane_column(QWidget* pane);
/// Widgets side by side. A null one stands for space that stretches.
QHBoxLayout* row_of(std::initializer_list<QWidget*> widgets);
/// A button that opens its menu(), which is empty at first.
QToolButton* menu_button(const QString& name, const QString& tooltip = {});
/// Makes `content` scroll where the pane is too small for it.
QWidget* scrolling(QWidget* content);

}  // namespace layerscope::gui
