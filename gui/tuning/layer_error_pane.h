#pragma once

#include <QWidget>
#include <memory>
#include <string>

class QCheckBox;
class QComboBox;
class QPushButton;

namespace layerscope {
struct LayerComparison;
}

namespace layerscope::gui {

class DifferenceMaps;
class LineLabel;
class RangeHistogram;
class Workbench;

/// What rounding does to the selected layer's output: its figures, its histogram and range, and its maps.
class LayerErrorPane : public QWidget {
 public:
  explicit LayerErrorPane(Workbench& workbench);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  /// Of the selected layer's output; empty without one.
  std::string tensor_key() const;
  void show_range();
  void show_comparison();

  Workbench& workbench_;
  LineLabel* figures_;
  LineLabel* range_text_;
  RangeHistogram* histogram_;
  QComboBox* method_;
  QPushButton* forget_;
  QCheckBox* worst_first_;
  DifferenceMaps* maps_;
  std::shared_ptr<const LayerComparison> shown_;
};

}  // namespace layerscope::gui
