#pragma once

#include <QString>
#include <QStyledItemDelegate>

class QStandardItemModel;
class QTableView;

namespace layerscope::gui {

/// Roles by which a model asks BarDelegate for a bar behind a cell's text.
enum BarRole {
  kBarRole = Qt::UserRole + 100,  ///< the bar's length, 0 to 1
  kBarTailRole,                   ///< where a paler continuation ends, 0 to 1
  kBarToneRole,                   ///< a Tone as int; Tone::Measured if absent
};

class BarDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;
  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

/// A dense table that selects rows, draws bars, and copies with Ctrl+C.
QTableView* make_table(const QString& name);

struct Heading {
  const char* title;
  const char* meaning;  ///< its tooltip
};

void set_headings(QStandardItemModel& model, std::initializer_list<Heading> headings);

/// Tab-separated text with a header line, of the selected rows or else of all. Text that a spreadsheet would take
/// for a formula gets an apostrophe.
QString table_text(const QTableView& table, bool selected_only);

}  // namespace layerscope::gui
