#include "gui/widgets/tables.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QPainter>
#include <QStandardItemModel>
#include <QTableView>

#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/widgets/layouts.h"

namespace layerscope::gui {
namespace {

QString spreadsheet_cell(const QString& text) {
  QString cell = text.simplified();
  const bool is_number = cell.size() > 1 && cell[1].isDigit() && !cell.contains('(') && !cell.contains('|');
  const bool is_formula =
      !cell.isEmpty() && (QString("=@\"").contains(cell[0]) || (QString("+-").contains(cell[0]) && !is_number));
  return is_formula ? '\'' + cell : cell;
}

}  // namespace

void BarDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
  QStyleOptionViewItem cell = option;
  // A pale selection keeps bars and coloured text readable.
  if (cell.state & QStyle::State_Selected) painter->fillRect(cell.rect, tone_fill(Tone::Measured, cell.palette, 0.2));
  cell.state &= ~(QStyle::State_Selected | QStyle::State_HasFocus | QStyle::State_MouseOver);
  const QRectF track = cell.rect.adjusted(2, 3, -2, -3);
  const auto tone = static_cast<Tone>(index.data(kBarToneRole).toInt());
  for (const auto& [role, strength] : {std::pair{kBarTailRole, 0.28}, std::pair{kBarRole, 0.5}}) {
    const double share = std::min(index.data(role).toDouble(), 1.0);
    if (share > 0) {
      painter->fillRect(QRectF(track.topLeft(), QSizeF(track.width() * share, track.height())),
                        tone_fill(tone, cell.palette, strength));
    }
  }
  QStyledItemDelegate::paint(painter, cell, index);
}

QTableView* make_table(const QString& name) {
  auto* table = named<QTableView>(name);
  table->setItemDelegate(new BarDelegate(table));
  table->setSelectionBehavior(QAbstractItemView::SelectRows);
  table->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  table->setTabKeyNavigation(false);
  table->setShowGrid(false);
  table->setWordWrap(false);
  table->setAlternatingRowColors(true);
  table->verticalHeader()->hide();
  table->verticalHeader()->setMinimumSectionSize(1);
  table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 6);
  table->horizontalHeader()->setHighlightSections(false);
  table->horizontalHeader()->setStretchLastSection(true);
  QAction* copy = table->addAction("Copy rows", QKeySequence::Copy, table,
                                   [table] { QApplication::clipboard()->setText(table_text(*table, true)); });
  copy->setShortcutContext(Qt::WidgetShortcut);
  table->addAction("Copy table", table, [table] { QApplication::clipboard()->setText(table_text(*table, false)); });
  table->setContextMenuPolicy(Qt::ActionsContextMenu);
  return table;
}

void set_headings(QStandardItemModel& model, std::initializer_list<Heading> headings) {
  for (const auto& [title, meaning] : headings) {
    auto* item = new QStandardItem(title);
    item->setToolTip(plain_tooltip(meaning));
    model.setHorizontalHeaderItem(model.columnCount(), item);
  }
}

QString table_text(const QTableView& table, bool selected_only) {
  const QAbstractItemModel& model = *table.model();
  const auto line = [&](const std::function<QVariant(int)>& cell) {
    QStringList cells;
    for (int column = 0; column < model.columnCount(); ++column) {
      if (!table.isColumnHidden(column)) cells += spreadsheet_cell(cell(column).toString());
    }
    return cells.join('\t') + '\n';
  };
  QString text = line([&](int column) { return model.headerData(column, Qt::Horizontal); });
  for (int row = 0; row < model.rowCount(); ++row) {
    if (selected_only && table.selectionModel()->hasSelection() && !table.selectionModel()->isRowSelected(row))
      continue;
    text += line([&](int column) { return model.index(row, column).data(); });
  }
  return text;
}

}  // namespace layerscope::gui
