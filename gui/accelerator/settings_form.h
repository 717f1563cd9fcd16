#pragma once

#include <QWidget>
#include <functional>

#include "engine/simulate/settings.h"

class QFormLayout;

namespace layerscope::gui {

/// An editor for each setting of a target.
class SettingsForm : public QWidget {
 public:
  /// `on_edit` gets "KEY=VALUE", as it was typed.
  explicit SettingsForm(std::function<void(const std::string&)> on_edit);

  void show_target(Target target);

 private:
  QWidget* make_editor(const Setting& setting);

  std::function<void(const std::string&)> on_edit_;
  QFormLayout* form_;
  size_t kind_ = std::variant_npos;
};

}  // namespace layerscope::gui
