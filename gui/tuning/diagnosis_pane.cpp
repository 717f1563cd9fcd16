#include "gui/tuning/diagnosis_pane.h"

#include <QCheckBox>
#include <QLabel>
#include <QPushButton>
#include <QStandardItemModel>
#include <QTableView>
#include <cmath>

#include "engine/report/text.h"
#include "engine/workflow/ranges.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/tables.h"

namespace layerscope::gui {
namespace {

QStandardItem* ratio_item(double sqnr_db) {
  auto* item = new QStandardItem(from_utf8(sqnr_text(sqnr_db)));
  item->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
  return item;
}

QString explanation_text(const LayerDiagnosis& found) {
  const Explanation& why = found.explanation;
  if (why.cause == Cause::None) return "Its rounding does not reach the output.";
  const QString where = why.channel ? QString(", channel %1").arg(*why.channel) : QString();
  const QString advice = found.absorbed ? "This recipe absorbs it; Alone is what plain quantisation would get."
                                        : "Fix: " + from_utf8(found.fix ? found.fix->description : "none") + '.';
  return QString("%1%2: %3. %4")
      .arg(found.in_weights ? "Weights" : "Activations", where, from_utf8(why.detail), advice);
}

}  // namespace

DiagnosisPane::DiagnosisPane(Workbench& workbench)
    : workbench_(workbench),
      job_(workbench.jobs()),
      start_(
          named<QPushButton>("Diagnose", "Rounds one layer at a time, and measures the SQNR of the network's output.")),
      absorbed_(named<QCheckBox>("Show absorbed faults", "Faults that ruin plain quantisation, but not this recipe.")),
      apply_(named<QPushButton>("Apply fix", "Applies the fix of the selected layer. It can be undone.")),
      explanation_(plain_label()),
      rows_(new QStandardItemModel(this)),
      table_(make_table("Diagnosis")) {
  start_->setText("Diagnose");
  absorbed_->setText("Absorbed faults");
  absorbed_->setChecked(true);
  apply_->setText("Apply fix");
  name_widget(explanation_, "Explanation");
  explanation_->setWordWrap(true);
  set_headings(*rows_, {{"Layer", "The most damaging comes first."},
                        {"Alone", "SQNR of the network's output when only this layer is rounded. Lower is worse."},
                        {"Cause", "What makes the layer's error large. The line below the table tells more."},
                        {"Weights", "The same SQNR when only its weights are rounded."},
                        {"Activations", "The same SQNR when only its activations are rounded."}});
  table_->setModel(rows_);
  table_->setEditTriggers(QAbstractItemView::NoEditTriggers);
  table_->setSelectionMode(QAbstractItemView::SingleSelection);
  QVBoxLayout* column = pane_column(this);
  column->addLayout(row_of({start_, absorbed_, nullptr, apply_}));
  column->addWidget(table_, 1);
  column->addWidget(explanation_);

  connect(start_, &QPushButton::clicked, this, &DiagnosisPane::start);
  connect(absorbed_, &QCheckBox::toggled, this, &DiagnosisPane::filter_rows);
  connect(apply_, &QPushButton::clicked, this, [this] {
    workbench_.apply_recipe("fix of " + rows_->item(table_->currentIndex().row())->text(),
                            selected()->fix->applied_to(workbench_.history().current().recipe));
  });
  connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this] {
    if (selected() != nullptr && selected()->layer != workbench_.shown_layer()) workbench_.select({selected()->layer});
    show_selected();
  });
  connect(&workbench, &Workbench::selection_changed, this, [this] {
    const auto found = std::ranges::find(diagnosis_.layers, workbench_.shown_layer(), &LayerDiagnosis::layer);
    if (found != diagnosis_.layers.end()) table_->selectRow(static_cast<int>(found - diagnosis_.layers.begin()));
  });
  connect(&job_, &Job::changed, this, [this] { start_->setEnabled(!job_.running()); });
  connect(&workbench, &Workbench::history_changed, this, &DiagnosisPane::show_selected);
  connect(&workbench, &Workbench::model_changed, this, [this] { show_diagnosis({}); });
  show_selected();
}

void DiagnosisPane::start() {
  workbench_.attempt([this] {
    job_.start(
        "Diagnosing",
        [setup = workbench_.settled_setup(), threads = workbench_.engine().threads](const Progress& progress) {
          return diagnose(setup, samples_behind(*setup.model, setup.recipe, {}, progress).samples, threads, progress);
        },
        [this, precisions = workbench_.setup().recipe.layers](const Diagnosis& diagnosis) {
          diagnosed_ = precisions;
          show_diagnosis(diagnosis);
        });
  });
}

void DiagnosisPane::show_diagnosis(Diagnosis diagnosis) {
  diagnosis_ = {};
  rows_->setRowCount(0);
  diagnosis_ = std::move(diagnosis);
  double worst_db = std::numeric_limits<double>::infinity();
  for (const LayerDiagnosis& found : diagnosis_.layers) worst_db = std::min(worst_db, found.sqnr_db);
  for (const LayerDiagnosis& found : diagnosis_.layers) {
    QStandardItem* alone = ratio_item(found.sqnr_db);
    // The bar is the error's amplitude against the worst.
    const double below_worst = found.sqnr_db - worst_db;
    alone->setData(std::isfinite(below_worst) ? std::pow(10, -below_worst / 20) : 0, kBarRole);
    alone->setData(static_cast<int>(found.absorbed ? Tone::Good : Tone::Warning), kBarToneRole);
    rows_->appendRow(
        {new QStandardItem(from_utf8(workbench_.snapshot().model->graph.layers[found.layer].name)), alone,
         new QStandardItem(from_utf8(to_string(found.explanation.cause)) + (found.absorbed ? " (absorbed)" : "")),
         ratio_item(found.weights_sqnr_db), ratio_item(found.activations_sqnr_db)});
  }
  table_->resizeColumnsToContents();
  filter_rows();
}

void DiagnosisPane::filter_rows() {
  const auto shows = [&](const LayerDiagnosis& found) { return !found.absorbed || absorbed_->isChecked(); };
  for (int row = 0; row < rows_->rowCount(); ++row) table_->setRowHidden(row, !shows(diagnosis_.layers[row]));
  table_->selectRow(static_cast<int>(std::ranges::find_if(diagnosis_.layers, shows) - diagnosis_.layers.begin()));
  show_selected();
}

const LayerDiagnosis* DiagnosisPane::selected() const {
  const int row = table_->currentIndex().row();
  return row >= 0 && row < std::ssize(diagnosis_.layers) ? &diagnosis_.layers[row] : nullptr;
}

void DiagnosisPane::show_selected() {
  const LayerDiagnosis* found = selected();
  const Recipe& recipe = workbench_.history().current().recipe;
  apply_->setEnabled(found != nullptr && found->fix && found->fix->applied_to(recipe) != recipe);
  explanation_->setText(
      found != nullptr ? (recipe.layers == diagnosed_ ? "" : "At the earlier precisions: ") + explanation_text(*found)
                       : "Lower a precision, then diagnose to see which layers do the damage, and why.");
}

}  // namespace layerscope::gui
