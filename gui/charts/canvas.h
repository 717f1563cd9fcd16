#pragma once

#include <QWidget>
#include <optional>

namespace layerscope::gui {

/// A widget that is painted by hand. It has an empty state, and tells at once what is under the cursor.
class Canvas : public QWidget {
 public:
  explicit Canvas(const QString& name);

  /// While it is not empty, this text shows in place of the painting.
  void show_hint(const QString& hint);
  const QString& hint() const { return hint_; }
  /// Plain text about what lies at a point; empty for nothing.
  virtual QString describe(QPoint /*point*/) const { return {}; }

  QSize sizeHint() const override { return {320, 200}; }

 protected:
  /// The ground is filled, and the pen has the colour of text.
  virtual void paint(QPainter& painter, const QRect& bounds) = 0;
  virtual void click(QPoint /*point*/, Qt::KeyboardModifiers /*modifiers*/) {}
  const std::optional<QPoint>& pointer() const { return pointer_; }

  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  QString hint_;
  std::optional<QPoint> pointer_;
};

/// Paints `text` in a box beside `point`, within `bounds`.
void paint_callout(QPainter& painter, const QPalette& palette, const QRect& bounds, QPoint point, const QString& text);
/// Paints what an empty view says.
void paint_hint(QPainter& painter, const QPalette& palette, const QRect& bounds, const QString& hint);

}  // namespace layerscope::gui
