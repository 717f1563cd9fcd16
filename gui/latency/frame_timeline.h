#pragma once

#include <set>
#include <vector>

#include "engine/live/snapshot.h"
#include "gui/charts/canvas.h"

namespace layerscope::gui {

class Workbench;

/// One frame from capture to paint, with a line for each thread that handles it. Clicking a step selects its layers.
class FrameTimeline : public Canvas {
 public:
  explicit FrameTimeline(Workbench& workbench);

  /// Shows the last run of a snapshot that the window took and had painted at these times.
  void show_run(const Snapshot& snapshot, FrameClock::time_point taken, FrameClock::time_point painted);
  /// Leaves out the capture and the window, so that the steps fill the width.
  void set_inference_only(bool only);
  QString describe(QPoint point) const override;

 protected:
  void paint(QPainter& painter, const QRect& bounds) override;
  void click(QPoint point, Qt::KeyboardModifiers modifiers) override;

 private:
  struct Span {
    int line = 0;  ///< the capture thread, then those of the network, then the window's
    QString name;
    double start_ms = 0;
    double end_ms = 0;
    int step = -1;
    std::vector<int> layers{};
    QRectF area{};  ///< where it was last painted
  };

  QString line_name(int line) const;
  QColor fill_of(const Span& span, const std::set<int>& selection) const;
  const Span* span_at(QPoint point) const;

  Workbench& workbench_;
  std::vector<Span> spans_;
  int threads_ = 1;
  double run_start_ms_ = 0;
  double run_ms_ = 0;
  bool inference_only_ = false;
};

}  // namespace layerscope::gui
