#pragma once

#include <QWidget>

#include "engine/tune/diagnose.h"
#include "gui/state/job.h"

class QCheckBox;
class QLabel;
class QPushButton;
class QStandardItemModel;
class QTableView;

namespace layerscope::gui {

class Workbench;

/// Ranks the layers by the damage of their precision, explains the selected one, and applies its fix.
class DiagnosisPane : public QWidget {
 public:
  explicit DiagnosisPane(Workbench& workbench);

 private:
  void start();
  void show_diagnosis(Diagnosis diagnosis);
  /// Null without a selection.
  const LayerDiagnosis* selected() const;
  void filter_rows();
  void show_selected();

  Workbench& workbench_;
  Job job_;
  QPushButton* start_;
  QCheckBox* absorbed_;
  QPushButton* apply_;
  QLabel* explanation_;
  QStandardItemModel* rows_;
  QTableView* table_;
  Diagnosis diagnosis_;
  decltype(Recipe::layers) diagnosed_;
};

}  // namespace layerscope::gui
