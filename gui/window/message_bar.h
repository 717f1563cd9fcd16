#pragma once

#include <QToolBar>

#include "gui/style/tone.h"

class QLabel;

namespace layerscope::gui {

/// A line above the panes that holds an error or a warning until users close it or go on.
class MessageBar : public QToolBar {
 public:
  MessageBar();

  void show_message(Tone tone, const QString& text);
  void dismiss();
  void setVisible(bool visible) override;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void fit_text();

  QLabel* label_;
  Tone tone_ = Tone::Error;
};

}  // namespace layerscope::gui
