#include "gui/accelerator/cycles_pane.h"

#include <QAbstractTableModel>
#include <QHeaderView>
#include <QLabel>
#include <QScopedValueRollback>
#include <QTableView>

#include "engine/report/simulation_table.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/tables.h"

namespace layerscope::gui {

class CyclesModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  /// A table of the same size keeps its scroll position.
  void show(SimulationTable table) {
    const bool same_size = table.rows.size() == table_.rows.size() && table.columns.size() == table_.columns.size();
    same_size ? emit layoutAboutToBeChanged() : beginResetModel();
    table_ = std::move(table);
    same_size ? emit layoutChanged() : endResetModel();
  }

  int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : std::ssize(table_.rows); }
  int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : std::ssize(table_.columns);
  }

  QVariant data(const QModelIndex& index, int role) const override {
    const SimulationTable::Cell& cell = table_.rows[index.row()][index.column()];
    if (role == Qt::DisplayRole) return from_utf8(cell.text);
    if (role == Qt::ToolTipRole && index.column() == 0) return plain_tooltip(from_utf8(cell.text));
    if (role == kBarRole) return cell.bar;
    if (role == kBarToneRole) return static_cast<int>(Tone::Simulated);
    return role == Qt::TextAlignmentRole ? alignment(index.column()) : QVariant();
  }

  QVariant headerData(int column, Qt::Orientation orientation, int role) const override {
    if (orientation != Qt::Horizontal) return {};
    if (role == Qt::DisplayRole) return from_utf8(table_.columns[column].title);
    if (role == Qt::ToolTipRole) return from_utf8(table_.columns[column].meaning);
    return role == Qt::TextAlignmentRole ? alignment(column) : QVariant();
  }

 private:
  QVariant alignment(int column) const {
    return ((table_.columns[column].is_number ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt();
  }

  SimulationTable table_;
};

CyclesPane::CyclesPane(Workbench& workbench)
    : SimulationPane(workbench),
      model_(new CyclesModel(this)),
      table_(make_table("Simulated layers")),
      hint_(hint_label()) {
  constexpr int kRowsMeasured = 60;
  table_->setModel(model_);
  table_->setSelectionMode(QAbstractItemView::ExtendedSelection);
  table_->horizontalHeader()->setResizeContentsPrecision(kRowsMeasured);
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
    if (following_ || !shown_) return;
    std::vector<int> layers;
    for (const QModelIndex& row : table_->selectionModel()->selectedRows()) {
      if (row.row() < std::ssize(shown_->layers)) layers.push_back(row.row());
    }
    const QScopedValueRollback leading(following_, true);
    this->workbench().select(std::move(layers));
  });
  QVBoxLayout* column = pane_column(this);
  column->addWidget(table_, 1);
  column->addWidget(hint_);
}

void CyclesPane::show_simulation(const std::shared_ptr<const Simulation>& simulation) {
  if (following_) return;
  const QScopedValueRollback following(following_, true);
  if (std::exchange(shown_, simulation) != simulation) {
    constexpr int kWidestName = 140;
    model_->show(simulation_table(*simulation));
    table_->resizeColumnsToContents();
    table_->setColumnWidth(0, std::min(table_->columnWidth(0), kWidestName));
  }
  QItemSelection rows;
  for (const int layer : workbench().selection()) rows.select(model_->index(layer, 0), model_->index(layer, 0));
  table_->selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
  if (const int layer = chosen_layer(*simulation); layer >= 0) {
    table_->scrollTo(model_->index(layer, std::max(0, table_->columnAt(table_->viewport()->width() / 2))));
  }
  QStringList notes;
  for (const std::string& note : simulation->notes) notes += from_utf8(note);
  constexpr int kMostNotes = 2;
  hint_->setText(notes.mid(0, kMostNotes).join('\n'));
  hint_->setVisible(!notes.isEmpty());
}

void CyclesPane::show_nothing(const QString& why) {
  shown_.reset();
  model_->show({});
  hint_->setText(why);
  hint_->show();
}

}  // namespace layerscope::gui
