#include "gui/latency/latency_pane.h"

#include <QCheckBox>
#include <QComboBox>
#include <QStackedWidget>

#include "gui/latency/frame_timeline.h"
#include "gui/latency/kernel_choice.h"
#include "gui/latency/latency_charts.h"
#include "gui/state/workbench.h"
#include "gui/widgets/layouts.h"

namespace layerscope::gui {

LatencyPane::LatencyPane(Workbench& workbench)
    : workbench_(workbench),
      view_(named<QComboBox>("Latency view",
                             "Grey dots in the history are disturbed runs, which statistics leave out.\n"
                             "The timeline holds still under the cursor.\n"
                             "The roofline counts textbook MACs and every byte as if it came from memory, so Winograd "
                             "layers and those that run from the cache can lie above it.")),
      subject_(named<QComboBox>("Latency of")),
      inference_only_(named<QCheckBox>("Inference only", "Gaps in a line are time in which that thread waits.")),
      chart_(new XyChart("Latency chart")),
      timeline_(new FrameTimeline(workbench)),
      kernels_(new KernelChoice(workbench)),
      stack_(new QStackedWidget),
      measuring_(workbench.jobs(), Job::Scope::AnyModel) {
  view_->addItems({"History", "Distribution", "Timeline", "Roofline", "Kernels"});
  subject_->addItems({"Network", "Selected layer"});
  inference_only_->setText(inference_only_->objectName());
  stack_->addWidget(chart_);
  stack_->addWidget(timeline_);
  stack_->addWidget(kernels_);
  QVBoxLayout* column = pane_column(this);
  column->addLayout(row_of({view_, subject_, inference_only_, nullptr}));
  column->addWidget(stack_, 1);

  chart_->on_click = [this](int series, int point) {
    if (view() != View::Roofline || series + 1 != std::ssize(chart_->series())) return;
    workbench_.select(workbench_.snapshot().plan->steps[roofline_steps_[point]].layers);
  };
  connect(view_, &QComboBox::currentIndexChanged, this, &LatencyPane::follow_view);
  connect(subject_, &QComboBox::currentIndexChanged, this, &LatencyPane::refresh);
  connect(inference_only_, &QCheckBox::toggled, timeline_, &FrameTimeline::set_inference_only);
  connect(&measuring_, &Job::changed, this, &LatencyPane::refresh);
  connect(&workbench, &Workbench::model_changed, this, [this] { log_.clear(); });
  connect(&workbench, &Workbench::snapshot_changed, this, &LatencyPane::take_run);
  connect(&workbench, &Workbench::figures_changed, this, &LatencyPane::refresh);
  connect(&workbench, &Workbench::selection_changed, this, &LatencyPane::refresh);
  connect(&workbench, &Workbench::baseline_changed, this, &LatencyPane::refresh);
  follow_view();
}

LatencyPane::View LatencyPane::view() const { return static_cast<View>(view_->currentIndex()); }

void LatencyPane::showEvent(QShowEvent* /*event*/) { refresh(); }

void LatencyPane::follow_view() {
  stack_->setCurrentWidget(view() == View::Kernels    ? kernels_
                           : view() == View::Timeline ? static_cast<QWidget*>(timeline_)
                                                      : chart_);
  subject_->setVisible(view() == View::History || view() == View::Distribution);
  inference_only_->setVisible(view() == View::Timeline);
  if (view() == View::Timeline) timeline_->show_hint("The timeline shows with the next run.");
  if (view() == View::Roofline && !peak_ && !measuring_.running()) {
    measuring_.start(
        "Measuring this machine's peak",
        [engine = workbench_.engine()](const Progress& progress) { return measure_machine_peak(engine, progress); },
        [this](const MachinePeak& peak) { peak_ = peak; });
  }
  refresh();
}

void LatencyPane::take_run() {
  const Snapshot& snapshot = workbench_.snapshot();
  const int64_t known = log_.runs().empty() ? 0 : log_.runs().back().trace.number;
  log_.add(snapshot);
  const bool is_held = timeline_->underMouse() && timeline_->hint().isEmpty();
  if (log_.runs().empty() || snapshot.last_run.number == known || !timeline_->isVisible() || is_held) return;
  if (!std::exchange(timeline_is_due_, false)) return;
  // Qt paints what this snapshot changed before it fires a timer.
  QTimer::singleShot(0, Qt::PreciseTimer, this, [this, snapshot, taken = FrameClock::now()] {
    if (snapshot.plan == workbench_.snapshot().plan) timeline_->show_run(snapshot, taken, FrameClock::now());
  });
}

std::optional<double> LatencyPane::baseline_ms(int layer) const {
  const std::optional<Baseline>& baseline = workbench_.baseline();
  if (!baseline) return std::nullopt;
  if (layer < 0) return baseline->median_ms;
  const std::vector<Row>& rows = *workbench_.rows();
  // The chart of a fused layer shows the time of its whole block.
  const auto first_of_block = std::ranges::find(rows, workbench_.snapshot().plan->layers[layer].step, &Row::step);
  return first_of_block == rows.end() ? std::nullopt : baseline_median_ms(baseline, *first_of_block);
}

void LatencyPane::refresh() {
  timeline_is_due_ = true;
  if (!chart_->isVisible()) return;
  if (log_.runs().empty()) return chart_->show_hint("Times show here once a model runs.");
  if (view() == View::Roofline) {
    if (!peak_)
      return chart_->show_hint(measuring_.running() ? "Measuring this machine's peak…" : "No peak is measured.");
    roofline_steps_ = show_roofline(*chart_, workbench_.snapshot(), *peak_, workbench_.selection());
    return;
  }
  const bool of_layer = subject_->currentIndex() == 1;
  const int layer = of_layer ? workbench_.shown_layer() : -1;
  if (of_layer && layer < 0) return chart_->show_hint("Click a layer to see its times.");
  (view() == View::History ? show_history : show_distribution)(*chart_, log_, layer, baseline_ms(layer));
}

}  // namespace layerscope::gui
