#include "gui/accelerator/simulation_pane.h"

#include "engine/report/text.h"
#include "gui/accelerator/simulation_feed.h"
#include "gui/charts/plot.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"

namespace layerscope::gui {

SimulationPane::SimulationPane(Workbench& workbench) : workbench_(workbench) {
  connect(&SimulationFeed::of(workbench), &SimulationFeed::changed, this, &SimulationPane::refresh);
  connect(&workbench, &Workbench::selection_changed, this, &SimulationPane::refresh);
}

void SimulationPane::refresh() {
  if (!isVisible()) return;
  const std::shared_ptr<const Simulation> simulation = workbench_.simulation();
  if (simulation && !simulation->layers.empty()) {
    show_simulation(simulation);
  } else {
    show_nothing(simulation ? "This model has no layers." : SimulationFeed::of(workbench_).refusal());
  }
}

void SimulationPane::showEvent(QShowEvent* /*event*/) { refresh(); }

int SimulationPane::chosen_layer(const Simulation& simulation) const {
  return workbench_.shown_layer() < std::ssize(simulation.layers) ? workbench_.shown_layer() : -1;
}

QColor activity_colour(Activity activity) { return series_colour(static_cast<int>(activity)); }

QString plain_number(double value) { return QString::number(value, 'g', 8); }

QString layer_summary(const Simulation& simulation, int layer) {
  const SimulatedLayer& use = simulation.layers[layer];
  if (use.cycles == 0) return from_utf8(use.name) + "\nCosts nothing";
  return from_utf8(concatenate(use.name, '\n', count_text(use.cycles), " cycles, ", percent_text(use.utilization),
                               " used\nBound by ", to_string(use.bound), '\n', mapping_text(simulation.target, use)));
}

}  // namespace layerscope::gui
