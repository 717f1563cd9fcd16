#pragma once

#include <QObject>
#include <optional>

#include "engine/quantize/recipe.h"
#include "gui/state/job.h"

namespace layerscope::gui {

class Workbench;

/// A change of precision shows at once, rounded to nearest. This then fits its weights in the background and swaps
/// them in, without a step in the history.
class Refiner : public QObject {
 public:
  Refiner(Workbench& workbench, QObject* parent);

 private:
  void refine();

  Workbench& workbench_;
  Job job_;
  std::optional<Recipe> handled_;  ///< is being fitted, needs no fitting, or users cancelled it
};

}  // namespace layerscope::gui
