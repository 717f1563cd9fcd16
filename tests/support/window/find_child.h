#pragma once

#include <QObject>

namespace layerscope::gui {

/// As QObject::findChild, which tells apart only classes that have Q_OBJECT.
template <typename Child>
Child* find_child(const QObject& parent, const QString& name = {}) {
  const QObjectList& children = parent.children();
  for (QObject* child : children) {
    auto* found = dynamic_cast<Child*>(child);
    if (found != nullptr && (name.isNull() || child->objectName() == name)) return found;
  }
  for (const QObject* child : children) {
    if (auto* found = find_child<Child>(*child, name)) return found;
  }
  return nullptr;
}

}  // namespace layerscope::gui
