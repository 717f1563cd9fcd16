#include "gui/state/layer_menu.h"

#include <QMenu>

#include "gui/state/device_menu.h"
#include "gui/state/precision_choices.h"
#include "gui/state/workbench.h"

namespace layerscope::gui {
namespace {

void add_pin_action(QMenu& menu, Workbench& workbench) {
  std::vector<std::string> names;
  for (const int layer : workbench.selection()) names.push_back(workbench.snapshot().model->graph.layers[layer].name);
  const auto& pinned = workbench.history().current().recipe.pinned;
  const QString text = "Pin\tTuning keeps this precision";
  QAction* pin = menu.addAction(text, &workbench, [&workbench, names](bool keep) {
    Recipe recipe = workbench.history().current().recipe;
    for (const std::string& name : names) keep ? void(recipe.pinned.insert(name)) : void(recipe.pinned.erase(name));
    workbench.apply_recipe("pinned layers", std::move(recipe));
  });
  pin->setCheckable(true);
  pin->setChecked(std::ranges::all_of(names, [&](const std::string& name) { return pinned.contains(name); }));
}

void add_device_menu(QMenu& menu, Workbench& workbench) {
  const auto is_chosen = [&workbench](const std::string& plugin) {
    const auto& pins = workbench.history().current().recipe.kernels;
    return std::ranges::all_of(workbench.selection(), [&](int layer) {
      const auto pin = pins.find(workbench.snapshot().model->graph.layers[layer].name);
      return pin == pins.end() ? plugin.empty()
                               : pin->second.plugin == plugin || pin->second.plugin.starts_with(plugin + '/');
    });
  };
  menu.addMenu(new DeviceMenu("Run on", workbench.jobs(), &menu, is_chosen, [&workbench](const std::string& plugin) {
    workbench.pin_kernel(workbench.selection(), plugin.empty() ? std::nullopt : std::optional(KernelPin{plugin}));
  }));
}

}  // namespace

void popup_layer_menu(Workbench& workbench, QWidget* parent, QPoint global_place, const QList<QAction*>& more) {
  auto* menu = new QMenu(parent);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(&workbench, &Workbench::model_changed, menu, &QMenu::close);
  if (!workbench.selection().empty()) {
    add_precision_presets(
        *menu, [&workbench](const Precision& precision) { workbench.set_precision(workbench.selection(), precision); });
    menu->addSeparator();
    add_pin_action(*menu, workbench);
    add_device_menu(*menu, workbench);
    menu->addSeparator();
  }
  menu->addActions(more);
  menu->isEmpty() ? menu->deleteLater() : menu->popup(global_place);
}

}  // namespace layerscope::gui
