#pragma once

#include <QWidget>

class QComboBox;

namespace layerscope::gui {

class GraphView;
class LineLabel;
class Workbench;

/// The network graph, coloured by one figure of its layers.
class GraphPane : public QWidget {
 public:
  explicit GraphPane(Workbench& workbench);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void show_figures();

  Workbench& workbench_;
  QComboBox* colouring_;
  GraphView* view_;
  LineLabel* legend_;
};

}  // namespace layerscope::gui
