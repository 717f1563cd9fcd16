#pragma once

#include <QWidget>
#include <optional>

#include "engine/tune/tune.h"
#include "gui/state/job.h"

class QComboBox;
class QDoubleSpinBox;
class QLineEdit;
class QPushButton;

namespace layerscope::gui {

class LineLabel;
class Workbench;
class XyChart;

/// Searches for the cheapest recipe within a budget, and draws the front, whose points apply with a click.
class SearchPane : public QWidget {
 public:
  explicit SearchPane(Workbench& workbench);

 private:
  bool is_classifier() const;
  void follow_model();
  TuneOptions options() const;
  void start();
  void apply_point(size_t index);
  void show_front();

  Workbench& workbench_;
  Job job_;
  QDoubleSpinBox* budget_;
  QComboBox* objective_;
  QLineEdit* formats_;
  QDoubleSpinBox* memory_;
  QPushButton* start_;
  XyChart* chart_;
  LineLabel* summary_;
  SampleSet samples_;  ///< of the last search, whose own calibration keeps only those that it fitted on
  TuneOptions searched_;
  std::optional<TuneResult> result_;
  Preprocessing preprocessing_;  ///< that the result's ranges hold for
};

}  // namespace layerscope::gui
