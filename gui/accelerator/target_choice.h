#pragma once

#include <QComboBox>

namespace layerscope::gui {

class Workbench;

/// The presets, and the workbench's target if it is none of them.
class TargetChoice : public QComboBox {
 public:
  TargetChoice(Workbench& workbench, const QString& name);

 private:
  void show_target();

  Workbench& workbench_;
  int presets_ = 0;
};

}  // namespace layerscope::gui
