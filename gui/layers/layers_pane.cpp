#include "gui/layers/layers_pane.h"

#include <QApplication>
#include <QHeaderView>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSortFilterProxyModel>
#include <QTableView>
#include <set>

#include "gui/layers/layer_model.h"
#include "gui/layers/precision_editor.h"
#include "gui/layers/ranges_row.h"
#include "gui/state/layer_menu.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/tables.h"

namespace layerscope::gui {
namespace {

constexpr int kCellMargins = 12;

/// Text as wide as each column usually gets. Fixed widths keep the table still while its figures move.
constexpr std::array<const char*, LayerModel::kColumnCount> kWidestCells{"download for output",
                                                                         "fp32 → int8",
                                                                         "0000.000 ms",
                                                                         "0.000 ms",
                                                                         "Change",
                                                                         "000.0 dB",
                                                                         "−00.0 dB",
                                                                         "w16a16",
                                                                         "Array use",
                                                                         "1×512×112×112",
                                                                         "000.0 M",
                                                                         "0.00 MB",
                                                                         "0.00 MB",
                                                                         "global average pool",
                                                                         "cpu/avx512 conv int8"};

/// The rows come in running order, so that order needs no comparisons.
class SortedLayers : public QSortFilterProxyModel {
 public:
  using QSortFilterProxyModel::QSortFilterProxyModel;

  void sort(int column, Qt::SortOrder order) override {
    QSortFilterProxyModel::sort(column == LayerModel::kName && order == Qt::AscendingOrder ? -1 : column, order);
  }
};

}  // namespace

LayersPane::LayersPane(Workbench& workbench)
    : workbench_(workbench),
      model_(new LayerModel(workbench, this)),
      sorted_(new SortedLayers(this)),
      table_(make_table("Layer table")) {
  set_up_table();
  auto* words =
      named<QLineEdit>("Layer filter", "Shows the rows whose name, kind, precision or kernel holds this text.");
  words->setPlaceholderText("Filter layers (Ctrl+F)");
  words->setClearButtonEnabled(true);
  connect(words, &QLineEdit::textChanged, this, &LayersPane::filter);

  QVBoxLayout* column = pane_column(this);
  column->addWidget(words);
  column->addWidget(table_, 1);
  column->addWidget(new PrecisionEditor(workbench));
  column->addWidget(make_ranges_row(workbench));
  setFocusProxy(table_);

  connect(&workbench, &Workbench::simulation_changed, table_->viewport(), qOverload<>(&QWidget::update));
  connect(&workbench, &Workbench::baseline_changed, this, &LayersPane::refresh);
  connect(&workbench, &Workbench::model_changed, this, &LayersPane::fit_names);
  connect(&workbench, &Workbench::figures_changed, this, [this] {
    if (isVisible() || shown_plan_.lock() != workbench_.snapshot().plan) refresh();
  });
  connect(&workbench, &Workbench::selection_changed, this, [this] {
    if (!syncing_) show_selection(true);
  });
  refresh();
}

void LayersPane::set_up_table() {
  sorted_->setSourceModel(model_);
  sorted_->setSortRole(LayerModel::kSortRole);
  sorted_->setFilterRole(LayerModel::kFilterRole);
  sorted_->setFilterCaseSensitivity(Qt::CaseInsensitive);
  sorted_->setDynamicSortFilter(false);  // rows would jump about under the cursor
  table_->setModel(sorted_);
  table_->setTextElideMode(Qt::ElideLeft);
  table_->setSortingEnabled(true);
  table_->sortByColumn(LayerModel::kName, Qt::AscendingOrder);
  table_->horizontalHeader()->setSectionsMovable(true);
  table_->horizontalHeader()->setResizeContentsPrecision(100);
  for (int column = 0; column < LayerModel::kColumnCount; ++column) {
    table_->setColumnWidth(column, fontMetrics().horizontalAdvance(kWidestCells[column]) + kCellMargins);
  }

  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &LayersPane::take_selection);
  table_->setContextMenuPolicy(Qt::CustomContextMenu);
  connect(table_, &QWidget::customContextMenuRequested, this, [this](QPoint place) { show_menu(place, true); });
  const auto offer_precisions = [this](const QModelIndex& cell) {
    if (cell.data(LayerModel::kLayerRole).toInt() < 0) return;
    show_menu(table_->visualRect(cell.siblingAtColumn(LayerModel::kPrecision)).bottomLeft(), false);
  };
  connect(table_, &QTableView::activated, this, offer_precisions);
  connect(table_, &QTableView::clicked, this, [offer_precisions](const QModelIndex& cell) {
    if (cell.column() == LayerModel::kPrecision && !QApplication::keyboardModifiers()) offer_precisions(cell);
  });
}

/// A new layout gives the table its size only after showing it.
void LayersPane::showEvent(QShowEvent* /*event*/) {
  QTimer::singleShot(0, this, [this] { show_selection(true); });
}

void LayersPane::fit_names() {
  constexpr size_t kMeasuredNames = 300;
  const std::vector<Layer>& layers = workbench_.snapshot().model->graph.layers;
  int widest = fontMetrics().horizontalAdvance(kWidestCells[LayerModel::kName]);
  for (size_t index = 0; index < std::min(layers.size(), kMeasuredNames); ++index) {
    widest = std::max(widest, fontMetrics().horizontalAdvance(from_utf8(layers[index].name)));
  }
  table_->setColumnWidth(LayerModel::kName, std::min(widest, 42 * fontMetrics().averageCharWidth()) + kCellMargins);
}

/// The column only grows, so that the table stays still under a series of edits.
void LayersPane::fit_precisions() {
  const int needed = static_cast<QAbstractItemView*>(table_)->sizeHintForColumn(LayerModel::kPrecision);
  table_->setColumnWidth(LayerModel::kPrecision, std::max(needed, table_->columnWidth(LayerModel::kPrecision)));
}

void LayersPane::refresh() {
  const QScopedValueRollback guard(syncing_, true);
  const int scrolled = table_->verticalScrollBar()->value();
  const QPersistentModelIndex survivor = model_->index(0, 0);
  model_->refresh();
  const std::optional<Baseline>& baseline = workbench_.baseline();
  table_->setColumnHidden(LayerModel::kChange, !baseline);
  table_->setColumnHidden(LayerModel::kErrorChange, !baseline || baseline->row_sqnr_db.empty());
  table_->setColumnHidden(LayerModel::kEarlierPrecision, !baseline || baseline->row_precision.empty());
  if (std::exchange(shown_plan_, workbench_.snapshot().plan).lock() != workbench_.snapshot().plan) fit_precisions();
  if (survivor.isValid()) return;
  sorted_->sort(sorted_->sortColumn(), sorted_->sortOrder());
  show_selection(false);
  table_->doItemsLayout();
  table_->verticalScrollBar()->setValue(scrolled);
}

void LayersPane::filter(const QString& words) {
  const QScopedValueRollback guard(syncing_, true);
  sorted_->setFilterFixedString(words.trimmed());
  sorted_->sort(sorted_->sortColumn(), sorted_->sortOrder());
  show_selection(true);
}

void LayersPane::show_selection(bool scroll) {
  const QScopedValueRollback guard(syncing_, true);
  const std::set<int> wanted(workbench_.selection().begin(), workbench_.selection().end());
  QItemSelection rows;
  QModelIndex shown;
  for (int row = 0; row < sorted_->rowCount(); ++row) {
    const QModelIndex first = sorted_->index(row, 0);
    const int layer = first.data(LayerModel::kLayerRole).toInt();
    if (!wanted.contains(layer)) continue;
    if (layer == workbench_.shown_layer()) shown = first;
    const bool continues = !rows.empty() && rows.back().bottom() == row - 1;
    rows += QItemSelectionRange(continues ? QModelIndex(rows.takeLast().topLeft()) : first,
                                first.siblingAtColumn(LayerModel::kColumnCount - 1));
  }
  table_->setAutoScroll(false);
  table_->selectionModel()->setCurrentIndex(shown, QItemSelectionModel::NoUpdate);
  table_->setAutoScroll(true);
  table_->selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect);
  if (scroll) table_->scrollTo(shown);
}

void LayersPane::take_selection() {
  if (syncing_) return;
  const QScopedValueRollback guard(syncing_, true);
  std::set<int> chosen;
  for (const QItemSelectionRange& range : table_->selectionModel()->selection()) {
    for (int row = range.top(); row <= range.bottom(); ++row) {
      chosen.insert(sorted_->index(row, 0).data(LayerModel::kLayerRole).toInt());
    }
  }
  chosen.erase(-1);
  std::vector<int> layers(chosen.begin(), chosen.end());
  // The row that was clicked last comes first, so that the maps follow the cursor.
  const auto current = std::ranges::find(layers, table_->currentIndex().data(LayerModel::kLayerRole).toInt());
  if (current != layers.end()) std::rotate(layers.begin(), current, current + 1);
  workbench_.select(std::move(layers));
}

void LayersPane::show_menu(QPoint place, bool with_table_actions) {
  popup_layer_menu(workbench_, this, table_->viewport()->mapToGlobal(place),
                   with_table_actions ? table_->actions() : QList<QAction*>());
}

}  // namespace layerscope::gui
