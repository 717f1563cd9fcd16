#pragma once

#include <QStatusBar>
#include <QTimer>

class QProgressBar;
class QToolButton;

namespace layerscope::gui {

class LineLabel;
class Workbench;

/// The whole network's figures, passing messages, and the newest background job with a way to cancel it.
class StatusLine : public QStatusBar {
 public:
  explicit StatusLine(Workbench& workbench);

 private:
  void show_figures();
  void show_work();
  void cancel_work();

  Workbench& workbench_;
  LineLabel* figures_;
  LineLabel* activity_;
  QProgressBar* progress_;
  QToolButton* cancel_;
  QTimer patience_;  ///< work that ends sooner never shows, so the bar does not flicker
  bool is_working_ = false;
};

}  // namespace layerscope::gui
