#pragma once

#include <QAbstractTableModel>
#include <memory>
#include <vector>

#include "engine/report/rows.h"

namespace layerscope::gui {

class Workbench;

/// The layers and conversions of the running plan, with their figures.
class LayerModel : public QAbstractTableModel {
 public:
  enum Column {
    kName,
    kPrecision,
    kMedian,
    kP95,
    kChange,
    kError,
    kErrorChange,
    kEarlierPrecision,
    kUtilisation,
    kShape,
    kMacs,
    kWeights,
    kOutput,
    kKind,
    kKernel,
    kColumnCount
  };
  static constexpr int kSortRole = Qt::UserRole;
  static constexpr int kLayerRole = Qt::UserRole + 1;   ///< −1 for a conversion
  static constexpr int kFilterRole = Qt::UserRole + 2;  ///< all the words of a row

  LayerModel(const Workbench& workbench, QObject* parent) : QAbstractTableModel(parent), workbench_(workbench) {}

  /// Reads the workbench's snapshot. The model is reset only if the rows are other ones.
  void refresh();

  int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : int(rows_->size()); }
  int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : kColumnCount; }
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  QVariant data(const QModelIndex& index, int role) const override;

 private:
  bool is_pinned(const Row& row) const;
  QString earlier_precision(const Row& row) const;
  QString kernel_remark(const Row& row) const;
  std::optional<double> number(const Row& row, Column column) const;
  QString text(const Row& row, Column column) const;
  QString tooltip(const Row& row, Column column) const;
  QVariant bar(const Row& row, Column column, int role) const;
  QVariant colour(const Row& row, Column column) const;

  const Workbench& workbench_;
  std::shared_ptr<const std::vector<Row>> rows_ = std::make_shared<std::vector<Row>>();
  double longest_ms_ = 0;
  bool provisional_ = false;
};

}  // namespace layerscope::gui
