#include "gui/window/status_line.h"

#include <QProgressBar>
#include <QToolButton>

#include "engine/report/text.h"
#include "engine/simulate/simulation.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/line_label.h"

namespace layerscope::gui {
namespace {

constexpr int kProgressSteps = 1000;
constexpr int kUnseenWorkMs = 150;

QString in_brackets(const QString& text) { return text.isEmpty() ? text : " (" + text + ')'; }

QString figures_text(const Workbench& workbench) {
  const Snapshot& snapshot = workbench.snapshot();
  if (!snapshot.plan) return "No model is open. Choose one with Ctrl+M, or drop an .onnx file here.";
  const Plan& plan = *snapshot.plan;
  const Baseline before = workbench.baseline().value_or(Baseline());
  QStringList parts;
  if (const Latency& total = snapshot.timings.total; total.runs > 0) {
    parts += "Median " + from_utf8(milliseconds_text(total.median_ms)) +
             in_brackets(change_text(total.median_ms, before.median_ms)) + ", p95 " +
             from_utf8(milliseconds_text(total.p95_ms)) + in_brackets(timing_caveat(snapshot));
  }
  if (const std::optional<double> sqnr = output_sqnr_db(snapshot)) {
    parts += "Output " + from_utf8(sqnr_text(*sqnr)) +
             in_brackets(before.sqnr_db ? "was " + from_utf8(sqnr_text(*before.sqnr_db)) : QString());
  }
  int64_t bytes = 0;
  for (const PlannedLayer& layer : plan.layers) bytes += layer.weight_bytes;
  parts += "Weights " + from_utf8(bytes_text(bytes)) + in_brackets(change_text(bytes, before.weight_bytes));
  if (const auto& simulation = workbench.simulation()) {
    parts += "Simulated " + from_utf8(count_text(simulation->cycles)) + " cycles" +
             in_brackets(change_text(simulation->cycles, before.simulated_cycles));
  }
  parts += counted(plan.threads, "thread") + ", " + from_utf8(plan.instruction_set);
  if (!plan.device.empty()) parts += from_utf8(plan.device);
  if (plan.model->random_weights) parts.prepend("Random weights");
  return parts.join("   ·   ");
}

Job::Status newest_work(Workbench& workbench) {
  const Snapshot& snapshot = workbench.snapshot();
  if (!workbench.jobs().running().empty()) return workbench.jobs().running().back()->status();
  if (const JobProgress& job = snapshot.calibrating; !job.name.empty()) {
    return {from_utf8(job.name), job.done, job.total};
  }
  if (!snapshot.opening_source.empty()) return {"Opening " + from_utf8(snapshot.opening_source)};
  return {snapshot.planning ? "Packing weights" : ""};
}

}  // namespace

StatusLine::StatusLine(Workbench& workbench)
    : workbench_(workbench),
      figures_(named<LineLabel>("Figures",
                                "Measured from float input to float output over the last 120 undisturbed runs. "
                                "Output is the SQNR of the network's output. Brackets compare with the baseline.")),
      activity_(new LineLabel(Qt::AlignRight)),
      progress_(named<QProgressBar>("Progress")),
      cancel_(named<QToolButton>("Cancel")) {
  setSizeGripEnabled(false);
  setContentsMargins(4, 0, 0, 0);
  name_widget(activity_, "Activity");
  activity_->setFixedWidth(40 * fontMetrics().averageCharWidth());
  progress_->setFixedSize(110, fontMetrics().height() - 4);
  progress_->setTextVisible(false);
  cancel_->setText("Cancel");
  setMinimumHeight(cancel_->sizeHint().height() + 6);
  addWidget(figures_, 1);
  for (QWidget* widget : std::initializer_list<QWidget*>{activity_, progress_, cancel_}) addPermanentWidget(widget);

  patience_.setSingleShot(true);
  connect(&patience_, &QTimer::timeout, this, &StatusLine::show_work);
  connect(cancel_, &QToolButton::clicked, this, &StatusLine::cancel_work);
  connect(&workbench, &Workbench::figures_changed, this, &StatusLine::show_figures);
  connect(&workbench, &Workbench::simulation_changed, this, &StatusLine::show_figures);
  connect(&workbench, &Workbench::baseline_changed, this, &StatusLine::show_figures);
  connect(&workbench.jobs(), &JobBoard::changed, this, &StatusLine::show_work);
  show_figures();
}

void StatusLine::show_figures() {
  figures_->show_text(figures_text(workbench_));
  show_work();
}

void StatusLine::show_work() {
  const Job::Status work = newest_work(workbench_);
  const Snapshot& snapshot = workbench_.snapshot();
  const bool was_working = std::exchange(is_working_, !work.activity.isEmpty());
  if (is_working_ && !was_working) patience_.start(kUnseenWorkMs);
  const bool shows = is_working_ && !patience_.isActive();
  activity_->show_text(work.activity);
  activity_->setVisible(shows);
  progress_->setVisible(shows);
  progress_->setMaximum(work.total > 0 ? kProgressSteps : 0);
  if (work.total > 0) progress_->setValue(static_cast<int>(kProgressSteps * work.done / work.total));
  const bool replaces_ranges = !snapshot.calibrating.name.empty() && snapshot.plan && snapshot.plan->recipe.calibration;
  cancel_->setVisible(shows && (!workbench_.jobs().running().empty() || replaces_ranges));
}

void StatusLine::cancel_work() {
  const std::vector<Job*>& jobs = workbench_.jobs().running();
  jobs.empty() ? workbench_.session().cancel_calibration() : jobs.back()->cancel();
}

}  // namespace layerscope::gui
