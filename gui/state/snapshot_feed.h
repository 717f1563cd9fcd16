#pragma once

#include <QElapsedTimer>
#include <QObject>
#include <QTimer>
#include <atomic>
#include <optional>

#include "engine/live/session.h"
#include "engine/report/rows.h"

namespace layerscope::gui {

/// Brings a live session's snapshots to the GUI thread at a pace that views can afford, and says what is new in each.
class SnapshotFeed : public QObject {
  Q_OBJECT

 public:
  SnapshotFeed();

  LiveSession& session() { return session_; }
  /// The one that views show; it changes only between events.
  const Snapshot& snapshot() const { return *snapshot_; }
  /// The layer_rows() of its plan. Their figures are renewed in place before each figures_changed().
  std::shared_ptr<const std::vector<Row>> rows() const { return rows_; }

 signals:
  // In the order in which they come for one snapshot.
  void model_changed();
  void plan_changed();
  void source_changed();
  /// No change is under way any more, so editors may show the snapshot's settings without undoing what users typed.
  void settled(bool refused);
  void snapshot_changed();
  /// A few times a second, which is as fast as numbers can be read, and at once for a new plan.
  void figures_changed();
  void refused(const QString& cause);

 private:
  void wake();
  void take_snapshot();
  void publish_figures();

  QTimer frame_timer_;
  QTimer figure_timer_;
  QElapsedTimer since_taken_;
  std::atomic<bool> awake_ = false;
  LiveSession session_;  ///< after what its threads use, so that it stops first
  std::shared_ptr<const Snapshot> snapshot_;
  std::shared_ptr<std::vector<Row>> rows_ = std::make_shared<std::vector<Row>>();
};

/// The error of the network's first output against fp32, once it is measured.
std::optional<double> output_sqnr_db(const Snapshot& snapshot);

}  // namespace layerscope::gui
