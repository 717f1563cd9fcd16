#pragma once

#include <QColor>
#include <QWidget>
#include <memory>

#include "engine/simulate/simulation.h"

namespace layerscope::gui {

class Workbench;

/// A pane that follows the simulation and the selection, but only while it can be seen.
class SimulationPane : public QWidget {
 protected:
  explicit SimulationPane(Workbench& workbench);

  virtual void show_simulation(const std::shared_ptr<const Simulation>& simulation) = 0;
  virtual void show_nothing(const QString& why) = 0;

  void refresh();
  void showEvent(QShowEvent* event) override;
  /// The first selected layer, or −1.
  int chosen_layer(const Simulation& simulation) const;
  Workbench& workbench() const { return workbench_; }

 private:
  Workbench& workbench_;
};

QColor activity_colour(Activity activity);

/// Without an exponent, for the ticks of logarithmic axes.
QString plain_number(double value);

/// Name, cycles, utilisation and bound, on several lines.
QString layer_summary(const Simulation& simulation, int layer);

}  // namespace layerscope::gui
