#include "gui/latency/kernel_choice.h"

#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QStandardItemModel>
#include <QTableView>

#include "engine/report/text.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/tables.h"

namespace layerscope::gui {
namespace {

QStandardItem* time_item(double milliseconds) {
  auto* item = new QStandardItem(milliseconds > 0 ? from_utf8(milliseconds_text(milliseconds)) : QString());
  item->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
  return item;
}

}  // namespace

KernelChoice::KernelChoice(Workbench& workbench)
    : workbench_(workbench),
      job_(workbench.jobs()),
      rows_(new QStandardItemModel(this)),
      table_(make_table("Kernels")),
      hint_(hint_label()),
      use_(named<QPushButton>("Use kernel", "Runs the layer on this kernel, unfused. The recipe keeps the choice.")),
      automatic_(named<QPushButton>("Automatic kernel", "Leaves the choice to the engine again.")) {
  set_headings(*rows_, {{"Kernel", "Fastest first. The one in use is bold."},
                        {"Layer", "The least time of several runs, with no layers fused."},
                        {"Extra", "The conversions and transfers just before and after the layer."}});
  table_->setModel(rows_);
  table_->setEditTriggers(QAbstractItemView::NoEditTriggers);
  table_->setSelectionMode(QAbstractItemView::SingleSelection);
  table_->setTextElideMode(Qt::ElideMiddle);
  table_->horizontalHeader()->setStretchLastSection(false);
  table_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
  table_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
  name_widget(hint_, "Kernel hint");
  use_->setText("Use");
  automatic_->setText("Automatic");
  auto* again = named<QPushButton>("Time again");
  again->setText(again->objectName());
  QVBoxLayout* column = pane_column(this);
  column->setContentsMargins({});
  column->addWidget(hint_);
  column->addWidget(table_, 1);
  column->addLayout(row_of({use_, automatic_, nullptr, again}));

  connect(use_, &QPushButton::clicked, this, &KernelChoice::use_current_row);
  connect(table_, &QTableView::activated, this, &KernelChoice::use_current_row);
  connect(automatic_, &QPushButton::clicked, this, [this] { workbench_.pin_kernel({asked_.layer}, {}); });
  connect(again, &QPushButton::clicked, this, [this] {
    forget_times();
    follow_workbench();
  });
  connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &KernelChoice::show_choice);
  connect(&job_, &Job::changed, this, &KernelChoice::show_choice);
  connect(&workbench, &Workbench::model_changed, this, &KernelChoice::forget_times);
  connect(&workbench, &Workbench::selection_changed, this, &KernelChoice::follow_workbench);
  connect(&workbench, &Workbench::settled, this, &KernelChoice::follow_workbench);
}

void KernelChoice::showEvent(QShowEvent* /*event*/) { follow_workbench(); }

void KernelChoice::hideEvent(QHideEvent* /*event*/) {
  if (job_.running()) forget_times();
}

void KernelChoice::follow_workbench() {
  if (!isVisible()) return;
  const EngineOptions& engine = workbench_.engine();
  const Question now{workbench_.shown_layer(), workbench_.setup().recipe.layers, engine.threads, engine.plugin,
                     engine.instruction_set};
  if (now != asked_) {
    forget_times();
    asked_ = now;
    if (now.layer >= 0) start_timing();
  }
  show_choice();
}

void KernelChoice::start_timing() {
  // Without its pin, the layer shows which kernel the engine would choose.
  Setup setup = workbench_.setup();
  setup.recipe.kernels.erase(setup.model->graph.layers[asked_.layer].name);
  job_.start(
      "Timing kernels",
      [setup, engine = workbench_.engine(), layer = asked_.layer](const Progress& progress) {
        return time_kernels(setup, engine, layer, progress);
      },
      [this](const std::vector<TimedKernel>& timed) { show_times(timed); });
}

void KernelChoice::forget_times() {
  asked_ = {};
  timed_.reset();
  rows_->setRowCount(0);
  job_.cancel();
}

void KernelChoice::show_times(std::vector<TimedKernel> timed) {
  for (const TimedKernel& entry : timed) {
    auto* name = new QStandardItem(from_utf8(entry.kernel));
    name->setToolTip(plain_tooltip(from_utf8(concatenate(entry.kernel, "\nThe whole network takes ",
                                                         milliseconds_text(entry.network_ms), " with it, unfused."))));
    name->setData((timed[0].layer_ms + timed[0].overhead_ms) / (entry.layer_ms + entry.overhead_ms), kBarRole);
    rows_->appendRow({name, time_item(entry.layer_ms), time_item(entry.overhead_ms)});
  }
  timed_ = std::move(timed);
  table_->selectRow(0);
}

std::optional<KernelPin> KernelChoice::pin() const {
  const Plan& plan = *workbench_.snapshot().plan;
  const auto pinned = plan.recipe.kernels.find(plan.model->graph.layers[asked_.layer].name);
  return pinned == plan.recipe.kernels.end() ? std::nullopt : std::optional(pinned->second);
}

void KernelChoice::show_choice() {
  use_->setEnabled(false);
  automatic_->setEnabled(false);
  if (asked_.layer < 0 || asked_.layer != workbench_.shown_layer() || !isVisible()) {
    return hint_->setText("Click a layer to time the kernels that could run it.");
  }
  const Plan& plan = *workbench_.snapshot().plan;
  const PlannedLayer& layer = plan.layers[asked_.layer];
  const QString name = from_utf8(plan.model->graph.layers[asked_.layer].name);
  const bool is_pinned = pin().has_value();
  automatic_->setEnabled(is_pinned);
  if (!timed_) return hint_->setText(job_.running() ? "Timing the kernels for " + name + "…" : "Nothing was timed.");
  if (timed_->empty()) return hint_->setText(name + " needs no kernel.");

  hint_->setText(!layer.unmet_pin.empty()
                     ? name + ": the chosen kernel is not used. " + from_utf8(layer.unmet_pin)
                     : name + (is_pinned ? ": your choice is bold" : ": the engine's choice is bold"));
  for (int row = 0; row < std::ssize(*timed_); ++row) {
    const TimedKernel& entry = (*timed_)[row];
    const bool in_use = is_pinned && layer.step >= 0 ? entry.kernel == plan.steps[layer.step].kernel : entry.in_use;
    rows_->item(row)->setFont(in_use ? bold_font(font()) : font());
    if (row == table_->currentIndex().row()) use_->setEnabled(!in_use);
  }
}

void KernelChoice::use_current_row() {
  if (timed_ && use_->isEnabled()) workbench_.pin_kernel({asked_.layer}, (*timed_)[table_->currentIndex().row()].pin);
}

}  // namespace layerscope::gui
