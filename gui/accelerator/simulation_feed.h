#pragma once

#include <QObject>
#include <QString>

#include "gui/state/job.h"

namespace layerscope {
struct Simulation;
}

namespace layerscope::gui {

class Workbench;

/// Simulates each new plan and target, off the GUI thread and whichever panes show, and publishes the result on the
/// workbench.
class SimulationFeed : public QObject {
  Q_OBJECT

 public:
  /// The workbench's one feed, which starts on the first call.
  static SimulationFeed& of(Workbench& workbench);

  /// Why there is no simulation.
  const QString& refusal() const { return refusal_; }

 signals:
  void changed();

 private:
  explicit SimulationFeed(Workbench& workbench);
  void simulate_again();
  void publish(std::shared_ptr<const Simulation> simulation, const QString& refusal);

  Workbench& workbench_;
  Job job_;
  bool is_awaited_ = false;
  QString refusal_;
};

/// The workbench's target as open_target() takes it.
std::string target_text(const Workbench& workbench);

}  // namespace layerscope::gui
