#pragma once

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
  QString describe(QPoint point) const override;

 protected:
  void paint(QPainter& painter, const QRect& bounds) override;
  void click(QPoint point, Qt::KeyboardModifiers modifiers) override;

 private:
  enum class Thread { Capture, Network, Window };

  struct Span {
    Thread thread = Thread::Capture;
    QString name;
    double start_ms = 0;
    double end_ms = 0;
    std::vector<int> layers{};
    QRectF area{};  ///< where it was last painted
  };

  const Span* span_at(QPoint point) const;

  Workbench& workbench_;
  std::vector<Span> spans_;
};

}  // namespace layerscope::gui
