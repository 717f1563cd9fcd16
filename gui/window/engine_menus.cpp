#include "gui/window/engine_menus.h"

#include <QMenu>

#include "engine/platform/machine.h"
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

}  // namespace

void add_engine_menus(QMenu& parent, Workbench& workbench) {
  QMenu& threads = *parent.addMenu("&Threads");
  add_engine_choice(threads, workbench, "Every core", [](EngineOptions& engine) { engine.threads = 0; });
  for (int count = 1; count <= available_cores(); count = count < 4 ? count + 1 : 2 * count) {
    add_engine_choice(threads, workbench, QString::number(count),
                      [count](EngineOptions& engine) { engine.threads = count; });
  }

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
