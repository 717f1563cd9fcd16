#pragma once

#include <QAbstractScrollArea>
#include <functional>

#include "gui/graph/graph_layout.h"

namespace layerscope::gui {

class Workbench;

/// What a layer's box says, and its colour.
struct BoxFigure {
  QString text;
  QColor fill;
};

/// The workbench's network, to zoom, drag and click. A repaint draws only what is in view.
class GraphView : public QAbstractScrollArea {
 public:
  explicit GraphView(Workbench& workbench);

  /// `figure_of` is asked only about the layers that are in view.
  void show_figures(std::function<BoxFigure(int layer)> figure_of);
  void zoom_by(double factor) { zoom_around(viewport()->rect().center(), zoom_ * factor); }
  void zoom_to_fit();
  /// Where a layer shows in the viewport.
  QRectF place_of(int layer) const { return to_viewport().mapRect(layout_.boxes[layer]); }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  QTransform to_viewport() const;
  /// −1 if no layer is there.
  int layer_at(QPoint point) const;
  void take_model();
  void reveal_selection();
  void update_scroll_bars();
  void zoom_around(QPoint point, double zoom);
  void paint_edge(QPainter& painter, const QPolygonF& path, bool is_traced) const;
  void paint_box(QPainter& painter, int box, bool selected) const;

  Workbench& workbench_;
  GraphLayout layout_;
  int layer_count_ = 0;
  std::string shared_scope_;
  std::function<BoxFigure(int)> figure_of_;  ///< empty until this model has figures
  double zoom_ = 1;
  QPoint dragged_from_;
};

}  // namespace layerscope::gui
