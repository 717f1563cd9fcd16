#pragma once

#include <QWidget>

#include "gui/state/job.h"

class QLabel;
class QListWidget;
class QPushButton;

namespace layerscope::gui {

class LineLabel;
class Workbench;

/// Agreement with fp32 on the stream, and the accuracy on a labelled folder with the pictures whose answer flipped.
class AccuracyPane : public QWidget {
 public:
  explicit AccuracyPane(Workbench& workbench);

 private:
  struct Scores;

  void show_agreement();
  void evaluate_folder(const QString& folder);
  void show_scores(const Scores& scores);
  void clear_scores();

  Workbench& workbench_;
  Job job_;
  LineLabel* agreement_;
  QPushButton* again_;
  QLabel* hint_;
  QLabel* scores_;
  QListWidget* flipped_;
  QString folder_;
};

}  // namespace layerscope::gui
