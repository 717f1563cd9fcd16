#pragma once

#include <QString>
#include <vector>

#include "engine/graph/preprocessing.h"
#include "engine/quantize/recipe.h"

namespace layerscope::gui {

/// What users choose about an open model.
struct Tuning {
  Recipe recipe;
  Preprocessing preprocessing;

  bool operator==(const Tuning&) const = default;
};

/// The tunings of one model, for undo and redo.
class History {
 public:
  void restart(Tuning first);
  /// Drops what could have been redone.
  void push(const QString& change, Tuning tuning);
  /// Corrects the current tuning to what really runs. After a refusal, a step that changed nothing is forgotten.
  void settle(Tuning running, bool refused);

  const Tuning& current() const { return steps_[position_].tuning; }
  /// The change that undo() or redo() would take back or repeat; empty if there is none.
  QString undoable() const { return position_ > 0 ? steps_[position_].change : QString(); }
  QString redoable() const { return position_ + 1 < steps_.size() ? steps_[position_ + 1].change : QString(); }
  void undo();
  void redo();

 private:
  struct Step {
    QString change;
    Tuning tuning;
  };

  std::vector<Step> steps_{1};
  size_t position_ = 0;
};

}  // namespace layerscope::gui
