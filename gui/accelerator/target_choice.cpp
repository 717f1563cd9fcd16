#include "gui/accelerator/target_choice.h"

#include <QFileInfo>

#include "engine/simulate/target_file.h"
#include "gui/accelerator/simulation_feed.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/widgets/layouts.h"

namespace layerscope::gui {

TargetChoice::TargetChoice(Workbench& workbench, const QString& name) : workbench_(workbench) {
  name_widget(this, name, "The accelerator that is simulated");
  for (const std::string& preset : target_presets()) addItem(from_utf8(preset), from_utf8(preset));
  presets_ = count();
  setMaxVisibleItems(presets_ + 1);
  connect(this, &QComboBox::activated, this, [this] { workbench_.set_target(currentData().toString()); });
  connect(&workbench, &Workbench::target_changed, this, &TargetChoice::show_target);
  show_target();
}

/// The user's own target stays in the list while presets are tried.
void TargetChoice::show_target() {
  const QString target = from_utf8(target_text(workbench_));
  if (findData(target) < 0) {
    removeItem(presets_);
    addItem(is_edited_target(target) ? "Edited target" : QFileInfo(target).fileName(), target);
  }
  setCurrentIndex(findData(target));
}

}  // namespace layerscope::gui
