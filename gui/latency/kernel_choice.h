#pragma once

#include <QWidget>
#include <optional>

#include "engine/tune/kernel_times.h"
#include "gui/state/job.h"

class QLabel;
class QPushButton;
class QStandardItemModel;
class QTableView;

namespace layerscope::gui {

class Workbench;

/// While it shows, times every kernel that could run the selected layer, and pins the one that users choose.
class KernelChoice : public QWidget {
 public:
  explicit KernelChoice(Workbench& workbench);

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  /// All that the times depend on.
  struct Question {
    int layer = -1;
    decltype(Recipe::layers) precisions;
    int threads = 0;
    std::string plugin;
    std::string instruction_set;

    bool operator==(const Question&) const = default;
  };

  void follow_workbench();
  void start_timing();
  void forget_times();
  void show_times(std::vector<TimedKernel> timed);
  void show_choice();
  /// Of the selected layer.
  std::optional<KernelPin> pin() const;
  void use_current_row();

  Workbench& workbench_;
  Job job_;
  QStandardItemModel* rows_;
  QTableView* table_;
  QLabel* hint_;
  QPushButton* use_;
  QPushButton* automatic_;
  Question asked_;
  std::optional<std::vector<TimedKernel>> timed_;
};

}  // namespace layerscope::gui
