#include "gui/tuning/refiner.h"

#include "engine/fit/fit_recipe.h"
#include "gui/state/workbench.h"

namespace layerscope::gui {

Refiner::Refiner(Workbench& workbench, QObject* parent)
    : QObject(parent), workbench_(workbench), job_(workbench.jobs()) {
  connect(&workbench, &Workbench::settled, this, &Refiner::refine);
}

void Refiner::refine() {
  const Setup setup = workbench_.setup();
  if (!setup.model || handled_ == setup.recipe) return;
  handled_ = setup.recipe;
  if (!asks_for_fitting(setup.recipe)) return job_.cancel();
  // One thread, so that the stream keeps the other cores.
  job_.start(
      "Fitting weights",
      [setup](const Progress& progress) { return fit_recipe(setup.model, setup.recipe, {.threads = 1}, progress); },
      [this, before = setup.recipe](const Recipe& fitted) {
        const bool changing =
            workbench_.history().current().recipe != before || !workbench_.snapshot().calibrating.name.empty();
        if (changing || workbench_.is_switching_model()) return handled_.reset();
        if (fitted == before) return;
        handled_ = fitted;
        workbench_.session().set_recipe(fitted);
      });
}

}  // namespace layerscope::gui
