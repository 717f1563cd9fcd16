#pragma once

#include <QMenu>
#include <functional>

#include "gui/state/job.h"

namespace layerscope::gui {

/// Offers the engine's choice, the processor and each device. It looks for devices only when it opens, and off the GUI
/// thread, because that starts their drivers.
class DeviceMenu : public QMenu {
 public:
  /// Both callbacks speak of a plugin's label, "cpu" or "opencl/0"; an empty one leaves the choice to the engine.
  DeviceMenu(const QString& title, JobBoard& jobs, QWidget* parent, std::function<bool(const std::string&)> is_chosen,
             std::function<void(const std::string&)> choose);

 private:
  void find_devices();
  void add_choice(const QString& text, const std::string& plugin);

  std::function<bool(const std::string&)> is_chosen_;
  std::function<void(const std::string&)> choose_;
  Job job_;
  QAction* note_ = nullptr;  ///< stands after the choices
};

}  // namespace layerscope::gui
