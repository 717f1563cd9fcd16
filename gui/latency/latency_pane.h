#pragma once

#include <QWidget>
#include <optional>

#include "engine/live/machine_peak.h"
#include "gui/latency/run_log.h"
#include "gui/state/job.h"

class QCheckBox;
class QComboBox;
class QStackedWidget;

namespace layerscope::gui {

class FrameTimeline;
class Workbench;
class XyChart;

/// Measured times as a history, a distribution, the timeline of one frame, a roofline, or by kernel.
class LatencyPane : public QWidget {
 public:
  explicit LatencyPane(Workbench& workbench);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  enum class View { History, Distribution, Timeline, Roofline, Kernels };

  View view() const;
  void follow_view();
  void take_run();
  void refresh();
  std::optional<double> baseline_ms(int layer) const;

  Workbench& workbench_;
  QComboBox* view_;
  QComboBox* subject_;
  QCheckBox* inference_only_;
  XyChart* chart_;
  FrameTimeline* timeline_;
  QWidget* kernels_;
  QStackedWidget* stack_;
  RunLog log_;
  bool timeline_is_due_ = true;
  Job measuring_;
  std::optional<MachinePeak> peak_;
  std::vector<int> roofline_steps_;
};

}  // namespace layerscope::gui
