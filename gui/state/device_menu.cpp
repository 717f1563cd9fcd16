#include "gui/state/device_menu.h"

#include "engine/runtime/device.h"
#include "gui/style/text.h"

namespace layerscope::gui {

DeviceMenu::DeviceMenu(const QString& title, JobBoard& jobs, QWidget* parent,
                       std::function<bool(const std::string&)> is_chosen,
                       std::function<void(const std::string&)> choose)
    : QMenu(title, parent),
      is_chosen_(std::move(is_chosen)),
      choose_(std::move(choose)),
      job_(jobs, Job::Scope::AnyModel) {
  setObjectName(menuAction()->iconText());
  note_ = addAction("Looking for devices…");
  note_->setEnabled(false);
  add_choice("Automatic", {});
  add_choice("Processor", "cpu");
  connect(this, &QMenu::aboutToShow, this, [this] {
    if (note_->isVisible()) find_devices();
  });
}

void DeviceMenu::find_devices() {
  job_.start(
      "Looking for devices", [](const Progress&) { return installed_devices(); },
      [this](const std::vector<Device>& devices) {
        for (const Device& device : devices) add_choice(plain_caption(from_utf8(device.name)), device.plugin.label());
        note_->setText("No OpenCL device was found");
        note_->setVisible(devices.empty());
      });
}

void DeviceMenu::add_choice(const QString& text, const std::string& plugin) {
  auto* action = new QAction(text, this);
  action->setCheckable(true);
  insertAction(note_, action);
  connect(action, &QAction::triggered, this, [this, plugin] { choose_(plugin); });
  const auto tick = [this, action, plugin] { action->setChecked(is_chosen_(plugin)); };
  connect(this, &QMenu::aboutToShow, this, tick);
  tick();
}

}  // namespace layerscope::gui
