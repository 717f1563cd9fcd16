#include "tests/support/window/random_use.h"

#include <QComboBox>
#include <QDockWidget>

#include "gui/state/precision_choices.h"
#include "gui/window/main_window.h"

namespace layerscope::gui {

QString RandomUse::act() {
  Workbench& workbench = window_.workbench();
  const auto done = [](const QString& what, const std::function<void()>& action) {
    action();
    return what;
  };
  const int dice = below(100);
  if (dice < 30) return change_precision(dice < 8);
  if (dice < 55) return change_view();
  if (dice < 70) {
    const int layer = below(std::ssize(workbench.snapshot().model->graph.layers));
    return done("select", [&] { workbench.select({layer}); });
  }
  if (dice < 78) return done("undo or redo", [&] { dice % 2 == 0 ? workbench.undo() : workbench.redo(); });
  if (dice < 83) return done("open a source", [&] { workbench.open_source(sources_[below(sources_.size())]); });
  if (dice < 87) return done("open a model", [&] { workbench.open_model(models_[below(models_.size())]); });
  if (dice < 89) return done("calibrate", [&] { workbench.calibrate_on_stream(); });
  if (dice < 91) {
    Preprocessing preprocessing = workbench.history().current().preprocessing;
    preprocessing.crop_fraction = 1 - below(4) / 16.0;
    return done("crop", [&] { workbench.set_preprocessing(preprocessing); });
  }
  if (dice < 92) {
    const auto pin = below(2) == 0 ? std::optional(KernelPin{"cpu", below(2)}) : std::nullopt;
    return done("pin a kernel", [&] { workbench.pin_kernel(workbench.selection(), pin); });
  }
  if (dice < 94) return done("fuse", [&] { workbench.session().set_block_fusion(below(2) == 0); });
  if (dice < 96) return done("pin a baseline", [&] { window_.findChild<QAction*>("Pin baseline")->trigger(); });
  return done("step or play", [&] { dice == 96 ? workbench.session().step() : workbench.session().set_paused(false); });
}

QString RandomUse::change_precision(bool whole_network) {
  Workbench& workbench = window_.workbench();
  const char* name = kPrecisionPresets[below(kPrecisionPresets.size())].name;
  whole_network ? workbench.set_network_precision(parse_precision(name))
                : workbench.set_precision(workbench.selection(), parse_precision(name));
  return QString("set %1 to %2").arg(whole_network ? "the network" : "a layer", name);
}

QString RandomUse::change_view() {
  const QStringList boxes{"Map view", "Map scale", "Colour by", "Latency view", "Latency of"};
  const int dice = below(boxes.size() + 3);
  if (dice < boxes.size()) {
    auto* box = window_.findChild<QComboBox*>(boxes[dice]);
    box->setCurrentIndex(below(box->count()));
    return "show " + box->currentText();
  }
  if (dice == boxes.size()) {
    window_.layouts().show_task(below(2) == 0 ? Task::Live : Task(below(kTaskNames.size())));
    return "change the task";
  }
  QDockWidget* dock = window_.layouts().docks()[below(std::ssize(window_.layouts().docks()))];
  dock->raise();
  return "raise " + dock->windowTitle();
}

}  // namespace layerscope::gui
