#pragma once

#include <QDockWidget>

namespace layerscope::gui {

/// A dock whose pane is hidden while another tab is in front. Qt only moves such a dock off the screen, where the pane
/// would go on computing and timing kernels.
class PaneDock : public QDockWidget {
 public:
  PaneDock(const QString& title, QWidget* pane, QWidget* window);

 protected:
  bool event(QEvent* event) override;

 private:
  void follow_place();
};

}  // namespace layerscope::gui
