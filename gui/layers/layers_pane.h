#pragma once

#include <QWidget>
#include <memory>

#include "engine/plan/plan.h"

class QSortFilterProxyModel;
class QTableView;

namespace layerscope::gui {

class LayerModel;
class Workbench;

/// The layer table with its filter, the precision editor and the source of the ranges.
class LayersPane : public QWidget {
 public:
  explicit LayersPane(Workbench& workbench);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void set_up_table();
  void fit_names();
  void fit_precisions();
  void refresh();
  void show_selection(bool scroll);
  void take_selection();
  void show_menu(QPoint place, bool with_table_actions);
  void filter(const QString& words);

  Workbench& workbench_;
  LayerModel* model_;
  QSortFilterProxyModel* sorted_;
  QTableView* table_;
  std::weak_ptr<const Plan> shown_plan_;
  bool syncing_ = false;  ///< the table and the workbench are being brought to agree
};

}  // namespace layerscope::gui
