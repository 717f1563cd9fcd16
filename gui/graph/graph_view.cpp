#include "gui/graph/graph_view.h"

#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>
#include <cmath>

#include "engine/quantize/edge_formats.h"
#include "gui/charts/canvas.h"
#include "gui/state/layer_menu.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/widgets/layouts.h"

namespace layerscope::gui {
namespace {

constexpr double kSmallestZoom = 0.04;
constexpr double kLargestZoom = 2.5;
constexpr double kReadableZoom = 0.4;
/// Below it, an outline would cover most of a box's colour.
constexpr double kOutlinedZoom = 0.2;
constexpr int kBoxTextPixels = 12;

/// The scope that most names have in front, as "squeezenet/". Boxes leave it out.
std::string shared_scope_of(const std::vector<Layer>& layers) {
  if (layers.empty()) return {};
  const std::string& name = layers[layers.size() / 2].name;
  const std::string scope = name.substr(0, name.find('/', 1) + 1);
  const auto sharing = std::ranges::count_if(layers, [&](const Layer& layer) { return layer.name.starts_with(scope); });
  return 4 * sharing > 3 * std::ssize(layers) ? scope : "";
}

/// "conv + add": with what the layer has absorbed.
QString kind_text(const Layer& layer) {
  const bool adds = layer.inputs.size() > 1 && is_residual(layer, layer.inputs[1]);
  return from_utf8(layer.kind) + (adds ? " + add" : "");
}

}  // namespace

GraphView::GraphView(Workbench& workbench) : workbench_(workbench) {
  name_widget(this, "Network graph");
  setFrameShape(QFrame::NoFrame);
  connect(&workbench, &Workbench::model_changed, this, &GraphView::take_model);
  connect(&workbench, &Workbench::selection_changed, this, &GraphView::reveal_selection);
}

void GraphView::take_model() {
  layout_ = GraphLayout::of(workbench_.snapshot().model->graph);
  layer_count_ = static_cast<int>(workbench_.snapshot().model->graph.layers.size());
  shared_scope_ = shared_scope_of(workbench_.snapshot().model->graph.layers);
  figure_of_ = nullptr;
  zoom_ = 1;
  update_scroll_bars();
  horizontalScrollBar()->setValue(0);
  verticalScrollBar()->setValue(0);
}

void GraphView::show_figures(std::function<BoxFigure(int)> figure_of) {
  figure_of_ = std::move(figure_of);
  viewport()->update();
}

QTransform GraphView::to_viewport() const {
  const QSizeF spare = (QSizeF(viewport()->size()) - layout_.size * zoom_).expandedTo({0, 0}) / 2;
  return {zoom_,
          0,
          0,
          zoom_,
          std::round(spare.width()) - horizontalScrollBar()->value(),
          std::round(spare.height()) - verticalScrollBar()->value()};
}

int GraphView::layer_at(QPoint point) const {
  const int box = layout_.box_at(to_viewport().inverted().map(QPointF(point)));
  return box < layer_count_ ? box : -1;
}

void GraphView::update_scroll_bars() {
  const QSize beyond = (layout_.size * zoom_).toSize() - viewport()->size();
  horizontalScrollBar()->setRange(0, std::max(0, beyond.width()));
  verticalScrollBar()->setRange(0, std::max(0, beyond.height()));
  horizontalScrollBar()->setPageStep(viewport()->width());
  verticalScrollBar()->setPageStep(viewport()->height());
  for (QScrollBar* bar : {horizontalScrollBar(), verticalScrollBar()}) bar->setSingleStep(40);
  viewport()->update();
}

void GraphView::zoom_around(QPoint point, double zoom) {
  const QPointF anchor = to_viewport().inverted().map(QPointF(point));
  zoom_ = std::clamp(zoom, kSmallestZoom, kLargestZoom);
  update_scroll_bars();
  horizontalScrollBar()->setValue(qRound(anchor.x() * zoom_) - point.x());
  verticalScrollBar()->setValue(qRound(anchor.y() * zoom_) - point.y());
}

void GraphView::zoom_to_fit() {
  if (layout_.boxes.empty()) return;
  const QSizeF room = maximumViewportSize();
  zoom_around({}, std::min({1.0, room.width() / layout_.size.width(), room.height() / layout_.size.height()}));
}

void GraphView::reveal_selection() {
  viewport()->update();
  const int layer = workbench_.shown_layer();
  if (layer < 0 || viewport()->rect().contains(place_of(layer).center().toPoint())) return;
  const QPoint shift = place_of(layer).center().toPoint() - viewport()->rect().center();
  horizontalScrollBar()->setValue(horizontalScrollBar()->value() + shift.x());
  verticalScrollBar()->setValue(verticalScrollBar()->value() + shift.y());
}

void GraphView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), palette().base());
  if (layout_.boxes.empty())
    return paint_hint(painter, palette(), viewport()->rect(), "Open a model to see its graph.");
  painter.setTransform(to_viewport());
  const QRectF seen = to_viewport().inverted().mapRect(QRectF(viewport()->rect()));
  std::vector<bool> selected(layout_.boxes.size());
  for (const int layer : workbench_.selection()) selected[layer] = true;
  // The selection's edges come last and in colour, to be followed through a crowd.
  for (const bool is_traced : {false, true}) {
    for (const GraphLayout::Edge& edge : layout_.edges) {
      const bool is_seen = edge.path.front().y() <= seen.bottom() && edge.path.back().y() >= seen.top();
      if (is_seen && (selected[edge.from] || selected[edge.to]) == is_traced) paint_edge(painter, edge.path, is_traced);
    }
  }
  painter.setRenderHint(QPainter::Antialiasing, zoom_ >= kReadableZoom);
  for (int box = 0; box < std::ssize(layout_.boxes); ++box) {
    if (layout_.boxes[box].intersects(seen)) paint_box(painter, box, selected[box]);
  }
}

void GraphView::paint_edge(QPainter& painter, const QPolygonF& path, bool is_traced) const {
  const bool is_readable = zoom_ >= kReadableZoom;
  const QColor plain = is_readable ? muted_colour(palette()) : palette().color(QPalette::Mid);
  QPen pen(is_traced ? tone_colour(Tone::Measured, palette()) : plain, is_traced ? 2 : 1);
  pen.setCosmetic(true);
  painter.setPen(pen);
  painter.drawPolyline(path);
  if (!is_readable) return;
  painter.setBrush(pen.color());
  const QPointF tip = path.back() - QPointF(0, 1);
  painter.drawConvexPolygon(QList<QPointF>{tip, tip - QPointF(3, 4), tip - QPointF(-3, 4)});
}

void GraphView::paint_box(QPainter& painter, int box, bool selected) const {
  const Graph& graph = workbench_.snapshot().model->graph;
  const QRectF& area = layout_.boxes[box];
  const BoxFigure figure =
      figure_of_ && box < layer_count_ ? figure_of_(box) : BoxFigure{{}, palette().color(QPalette::Window)};
  QPen outline(selected ? palette().text() : palette().mid(), selected ? 2 : 1);
  outline.setCosmetic(true);
  painter.setPen(outline);
  painter.setBrush(figure.fill);
  if (zoom_ < kReadableZoom) {
    if (!selected && zoom_ < kOutlinedZoom) painter.setPen(Qt::NoPen);
    return painter.drawRect(area);
  }
  painter.drawRoundedRect(area, 4, 4);

  const bool is_input = box >= std::ssize(graph.layers);
  const Port* port = is_input ? &graph.inputs[box - graph.layers.size()] : nullptr;
  const Layer* layer = is_input ? nullptr : &graph.layers[box];
  const auto write = [&](const QString& text, Qt::Alignment where, double room, bool bold) {
    QFont letters = font();
    letters.setPixelSize(kBoxTextPixels);
    letters.setBold(bold);
    painter.setFont(letters);
    painter.drawText(area.adjusted(7, 3, -7, -3), int(where) | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(text, Qt::ElideMiddle, qRound(room)));
    return std::min(painter.fontMetrics().horizontalAdvance(text), qRound(room));
  };
  const double room = area.width() - 20;
  painter.setPen(palette().color(QPalette::Text));
  const int figure_width = write(figure.text, Qt::AlignRight | Qt::AlignBottom, room / 2, false);
  painter.setOpacity(0.7);
  write(from_utf8(to_string(graph.shape(port ? port->value : layer->outputs[0]))), Qt::AlignBottom, room - figure_width,
        false);
  const int kind_width = write(port ? "input" : kind_text(*layer), Qt::AlignRight | Qt::AlignTop, room / 2, false);
  painter.setOpacity(1);
  const std::string& name = port ? port->name : layer->name;
  write(from_utf8(name.substr(name.starts_with(shared_scope_) ? shared_scope_.size() : 0)), Qt::AlignTop,
        room - kind_width, true);
}

void GraphView::resizeEvent(QResizeEvent* /*event*/) { update_scroll_bars(); }

void GraphView::wheelEvent(QWheelEvent* event) {
  if (!event->modifiers().testFlag(Qt::ControlModifier)) return QAbstractScrollArea::wheelEvent(event);
  zoom_around(event->position().toPoint(), zoom_ * std::pow(1.2, event->angleDelta().y() / 120.0));
}

void GraphView::mousePressEvent(QMouseEvent* event) {
  dragged_from_ = event->pos();
  const int layer = layer_at(event->pos());
  if (layer < 0) return;
  std::vector<int> layers = workbench_.selection();
  const bool was_selected = std::erase(layers, layer) > 0;
  if (event->button() == Qt::RightButton && was_selected) return;
  if (!event->modifiers().testFlag(Qt::ControlModifier)) return workbench_.select({layer});
  if (!was_selected) layers.insert(layers.begin(), layer);
  workbench_.select(std::move(layers));
}

void GraphView::mouseMoveEvent(QMouseEvent* event) {
  const QPoint shift = std::exchange(dragged_from_, event->pos()) - event->pos();
  horizontalScrollBar()->setValue(horizontalScrollBar()->value() + shift.x());
  verticalScrollBar()->setValue(verticalScrollBar()->value() + shift.y());
}

void GraphView::contextMenuEvent(QContextMenuEvent* event) { popup_layer_menu(workbench_, this, event->globalPos()); }

void GraphView::keyPressEvent(QKeyEvent* event) {
  const int step = event->key() == Qt::Key_Down ? 1 : event->key() == Qt::Key_Up ? -1 : 0;
  if (step == 0 || layer_count_ == 0) return QAbstractScrollArea::keyPressEvent(event);
  workbench_.select({std::clamp(workbench_.shown_layer() + step, 0, layer_count_ - 1)});
}

bool GraphView::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const int index = layer_at(help->pos());
  QString text;
  if (index >= 0 && figure_of_) {
    const Layer& layer = workbench_.snapshot().model->graph.layers[index];
    text = from_utf8(layer.name) + " (" + kind_text(layer) + ")\n" + figure_of_(index).text;
  }
  QToolTip::showText(help->globalPos(), plain_tooltip(text), this);
  return true;
}

}  // namespace layerscope::gui
