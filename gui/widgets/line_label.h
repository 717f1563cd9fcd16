#pragma once

#include <QWidget>

namespace layerscope::gui {

/// One line of plain text that may change at any rate: it is elided to fit, and never moves its neighbours.
class LineLabel : public QWidget {
 public:
  explicit LineLabel(Qt::Alignment alignment = Qt::AlignLeft);

  void show_text(const QString& text);
  const QString& text() const { return text_; }
  QSize sizeHint() const override { return {0, fontMetrics().height()}; }

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  Qt::Alignment alignment_;
  QString text_;
};

}  // namespace layerscope::gui
