#include "gui/state/snapshot_feed.h"

#include <QThreadPool>

#include "gui/style/text.h"

namespace layerscope::gui {
namespace {

constexpr qint64 kShortestFrameMs = 14;
constexpr int kFigureIntervalMs = 300;
/// Figures of many layers cost more to gather, so they come less often.
constexpr int kLayersPerMs = 10;

const Model* model_identity(const Snapshot& snapshot) { return snapshot.plan ? snapshot.plan->model.get() : nullptr; }

bool has_first_figures(const Snapshot& before, const Snapshot& now) {
  return before.timings.steps.size() < now.timings.steps.size() || before.sqnr_db.size() < now.sqnr_db.size();
}

}  // namespace

SnapshotFeed::SnapshotFeed() : session_([this] { wake(); }), snapshot_(session_.snapshot()) {
  since_taken_.start();
  frame_timer_.setSingleShot(true);
  frame_timer_.setTimerType(Qt::PreciseTimer);
  connect(&frame_timer_, &QTimer::timeout, this, &SnapshotFeed::take_snapshot);
  figure_timer_.setSingleShot(true);
  connect(&figure_timer_, &QTimer::timeout, this, &SnapshotFeed::publish_figures);
}

void SnapshotFeed::wake() {
  if (awake_.exchange(true)) return;
  const auto schedule = [this] {
    frame_timer_.start(int(std::max<qint64>(0, kShortestFrameMs - since_taken_.elapsed())));
  };
  QMetaObject::invokeMethod(this, schedule, Qt::QueuedConnection);
}

void SnapshotFeed::take_snapshot() {
  awake_ = false;
  since_taken_.restart();
  auto before = std::exchange(snapshot_, session_.snapshot());
  const Snapshot& now = *snapshot_;
  const bool new_plan = now.plan != before->plan;
  const bool new_refusal = now.error_count != before->error_count;

  if (new_plan) rows_ = std::make_shared<std::vector<Row>>(layer_rows(*now.plan));
  if (model_identity(now) != model_identity(*before)) emit model_changed();
  if (new_plan) emit plan_changed();
  if (now.source_location != before->source_location) emit source_changed();
  if (!now.planning && (before->planning || new_plan || new_refusal || now.model != before->model)) {
    emit settled(new_refusal);
  }
  emit snapshot_changed();
  if (new_plan || has_first_figures(*before, now)) {
    publish_figures();
  } else if (!figure_timer_.isActive()) {
    figure_timer_.start(kFigureIntervalMs + (now.plan ? static_cast<int>(now.plan->layers.size()) / kLayersPerMs : 0));
  }
  if (new_refusal) emit refused(from_utf8(now.error));
  // Giving back a large plan's memory takes longer than a frame.
  if (new_plan) QThreadPool::globalInstance()->start([last_holder = std::move(before)] {});
}

void SnapshotFeed::publish_figures() {
  if (snapshot_->plan) update_figures(*rows_, *snapshot_->plan, snapshot_->timings, snapshot_->sqnr_db);
  emit figures_changed();
}

std::optional<double> output_sqnr_db(const Snapshot& snapshot) {
  if (snapshot.sqnr_db.empty()) return std::nullopt;
  const Graph& graph = snapshot.model->graph;
  const int layer = graph.producers()[graph.outputs.front().value];
  return layer < 0 ? std::nullopt : std::optional(snapshot.sqnr_db[layer]);
}

}  // namespace layerscope::gui
