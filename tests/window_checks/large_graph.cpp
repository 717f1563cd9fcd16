#include <QAbstractScrollArea>
#include <QDockWidget>
#include <QScrollBar>

#include "gui/window/main_window.h"
#include "tests/window_checks/stall_meter.h"

namespace layerscope::gui {
namespace {

/// Residual blocks of a convolution and a sum.
std::shared_ptr<const Model> residual_chain(int layers) {
  Model model{.name = "chain"};
  Graph& graph = model.graph;
  ValueId value = graph.add_input("input", {1, 8, 4, 4});
  const op::Convolution convolution{{{1, 1}, {1, 1}, {1, 1}, {0, 0}, {0, 0}},
                                    {std::make_shared<const Tensor>(Tensor{{8, 8, 1, 1}, std::vector(64, -1e-4F)})}};
  for (int block = 0; block < layers / 2; ++block) {
    const ValueId branch = graph.add_layer("conv", "conv", convolution, {value});
    value = graph.add_layer("add", "add", op::Elementwise{}, {value, branch});
  }
  graph.outputs.push_back({"output", value});
  return std::make_shared<const Model>(std::move(model));
}

}  // namespace

bool check_large_graph(MainWindow& window) {
  Workbench& workbench = window.workbench();
  StallMeter stalls;
  for (const int layers : {2'500, 10'000}) {
    const auto model = residual_chain(layers);
    stalls.action = "open";
    QElapsedTimer timer;
    timer.start();
    workbench.session().set_model(model);
    run_events_until([&] { return workbench.snapshot().model == model; });
    print_figure(QString("A graph of %1 layers shows after").arg(layers), QString("%1 ms").arg(timer.elapsed()));
  }
  for (const auto& [pane, view] : {std::pair{"Graph pane", "Network graph"}, std::pair{"Layers pane", "Layer table"}}) {
    stalls.action = QString("scroll the ") + QString(view).toLower();
    window.findChild<QDockWidget*>(pane)->raise();
    QScrollBar* bar = window.findChild<QAbstractScrollArea*>(view)->verticalScrollBar();
    for (int step = 0; step <= 60; ++step) {
      bar->setValue(bar->maximum() / 60 * step);
      run_events(16);
    }
  }
  for (const Task task : {Task::Accelerator, Task::Tune, Task::Live}) {
    stalls.action = QString("show the %1 layout").arg(kTaskNames[static_cast<size_t>(task)]);
    window.layouts().show_task(task);
    run_events(200);
  }
  return stalls.print("Longest stall with those graphs");
}

}  // namespace layerscope::gui
