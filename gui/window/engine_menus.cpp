#include "gui/window/engine_menus.h"

#include <QMenu>

#include "engine/platform/machine.h"
#include "engine/report/text.h"
#include "engine/tune/kernel_times.h"
#include "gui/state/device_menu.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"

namespace layerscope::gui {
namespace {

/// An item is ticked when choosing it would change nothing.
void add_engine_choice(QMenu& menu, Workbench& workbench, const QString& text,
                       const std::function<void(EngineOptions&)>& edit) {
  const auto edited = [&workbench, edit] {
    EngineOptions engine = workbench.engine();
    edit(engine);
    return engine;
  };
  QAction* action = menu.addAction(text, &workbench, [&workbench, edited] { workbench.set_engine(edited()); });
  action->setObjectName(menu.menuAction()->iconText() + ": " + text);
  action->setCheckable(true);
  QObject::connect(&menu, &QMenu::aboutToShow, action, [&workbench, edited, action] {
    const EngineOptions& now = workbench.engine();
    const EngineOptions then = edited();
    action->setChecked(now.threads == then.threads && now.plugin == then.plugin &&
                       now.instruction_set == then.instruction_set);
  });
}

QString devices_text(const std::vector<TimedDevice>& devices) {
  QStringList times;
  for (const TimedDevice& device : devices) {
    times += from_utf8(concatenate(device.name, ": ",
                                   device.refusal.empty() ? milliseconds_text(device.network_ms) : device.refusal,
                                   device.is_default ? ", which Automatic now takes" : ""));
  }
  return times.join(".  ");
}

void add_device_choices(QMenu& parent, Workbench& workbench) {
  const auto choose = [&workbench](const std::string& plugin) {
    workbench.set_engine({workbench.engine().threads, plugin});
  };
  auto* menu = new DeviceMenu(
      "&Device", workbench.jobs(), &parent,
      [&workbench](const std::string& plugin) { return workbench.engine().plugin == plugin; }, choose);
  parent.addMenu(menu);
  menu->addSeparator();
  auto* job = new Job(workbench.jobs());
  job->setParent(menu);
  const auto measure = [&workbench, job, choose] {
    job->start(
        "Timing devices",
        [setup = workbench.settled_setup(), engine = workbench.engine()](const Progress& progress) {
          return measure_devices(setup, engine, progress);
        },
        [&workbench, choose](const std::vector<TimedDevice>& devices) {
          choose({});
          emit workbench.message(Tone::Measured, devices_text(devices));
        });
  };
  menu->addAction("Find the &fastest", job, [&workbench, measure] { workbench.attempt(measure); })
      ->setObjectName("Find the fastest");
}

}  // namespace

void add_engine_menus(QMenu& parent, Workbench& workbench) {
  QMenu& threads = *parent.addMenu("&Threads");
  add_engine_choice(threads, workbench, "Every core", [](EngineOptions& engine) { engine.threads = 0; });
  for (int count = 1; count <= available_cores(); count = count < 4 ? count + 1 : 2 * count) {
    add_engine_choice(threads, workbench, QString::number(count),
                      [count](EngineOptions& engine) { engine.threads = count; });
  }

  add_device_choices(parent, workbench);

  QMenu& kernels = *parent.addMenu("&Kernels");
  const auto add_kernels = [&](const QString& text, const std::string& plugin, const std::string& instruction_set) {
    add_engine_choice(kernels, workbench, text, [=](EngineOptions& engine) {
      engine = {engine.threads, plugin, instruction_set};
    });
  };
  add_kernels("Fastest", {}, {});
  for (const std::string& name : supported_instruction_sets()) add_kernels(from_utf8(name), {}, name);
  add_kernels("reference", "reference", {});
}

}  // namespace layerscope::gui
