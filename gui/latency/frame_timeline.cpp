#include "gui/latency/frame_timeline.h"

#include <QPainter>
#include <set>

#include "engine/report/text.h"
#include "gui/charts/plot.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"

namespace layerscope::gui {

FrameTimeline::FrameTimeline(Workbench& workbench) : Canvas("Frame timeline"), workbench_(workbench) {
  connect(&workbench, &Workbench::selection_changed, this, qOverload<>(&QWidget::update));
  connect(&workbench, &Workbench::model_changed, this, [this] { spans_.clear(); });
}

void FrameTimeline::show_run(const Snapshot& snapshot, FrameClock::time_point taken, FrameClock::time_point painted) {
  const RunTrace& run = snapshot.last_run;
  const FrameClock::time_point origin = run.new_frame ? snapshot.frame->captured : run.taken;
  const auto since = [&](FrameClock::time_point time) {
    return std::chrono::duration<double, std::milli>(time - origin).count();
  };
  spans_ = {{Thread::Capture, "waiting for the network", 0, since(run.taken)},
            {Thread::Network, "preprocessing", since(run.taken), since(run.preprocessed)}};
  for (size_t index = 0; index < run.step_ms.size(); ++index) {
    const Step& step = snapshot.plan->steps[index];
    const double start = spans_.back().end_ms;
    spans_.push_back({Thread::Network, from_utf8(step.name), start, start + run.step_ms[index], step.layers});
  }
  spans_.push_back({Thread::Window, "waiting for the window", spans_.back().end_ms, since(taken)});
  spans_.push_back({Thread::Window, "painting", since(taken), since(painted)});
  show_hint({});
}

void FrameTimeline::paint(QPainter& painter, const QRect& bounds) {
  if (spans_.empty()) return;
  const std::array names{"Capture", "Network", "Window"};
  Axis time{.title = "ms since capture"};
  time.fit(0, spans_.back().end_ms);
  const int indent = fontMetrics().horizontalAdvance("Network ");
  const Plot plot = paint_axes(painter, palette(), bounds.adjusted(indent, 0, 0, 0), time, {});
  const double pitch = plot.area.height() / names.size();
  for (size_t line = 0; line < names.size(); ++line) {
    painter.drawText(QRectF(bounds.left(), plot.area.top() + line * pitch, indent, pitch), Qt::AlignVCenter,
                     names[line]);
  }

  const std::set<int> selection(workbench_.selection().begin(), workbench_.selection().end());
  painter.setPen(palette().color(QPalette::Text));
  bool odd = false;
  for (Span& span : spans_) {
    const double left = plot.area.left() + time.fraction_of(span.start_ms) * plot.area.width();
    const double right = plot.area.left() + time.fraction_of(span.end_ms) * plot.area.width();
    span.area = {left, plot.area.top() + (static_cast<int>(span.thread) + 0.15) * pitch, right - left, 0.7 * pitch};
    const bool selected = std::ranges::any_of(span.layers, [&](int layer) { return selection.contains(layer); });
    odd = !odd;
    const QColor fill = selected              ? tone_colour(Tone::Warning, palette())
                        : span.layers.empty() ? palette().color(QPalette::Mid).darker(odd ? 100 : 112)
                                              : tone_fill(Tone::Measured, palette(), odd ? 0.4 : 0.6);
    painter.fillRect(span.area, fill);
    if (span.area.width() > 5 * fontMetrics().averageCharWidth()) {
      painter.drawText(span.area, Qt::AlignCenter | Qt::TextSingleLine,
                       fontMetrics().elidedText(span.name, Qt::ElideRight, qRound(span.area.width()) - 4));
    }
  }
}

const FrameTimeline::Span* FrameTimeline::span_at(QPoint point) const {
  const auto span = std::ranges::find_if(spans_, [&](const Span& each) { return each.area.contains(point); });
  return span == spans_.end() ? nullptr : &*span;
}

QString FrameTimeline::describe(QPoint point) const {
  const Span* span = span_at(point);
  return span ? span->name + ": " + from_utf8(milliseconds_text(span->end_ms - span->start_ms)) : QString();
}

void FrameTimeline::click(QPoint point, Qt::KeyboardModifiers /*modifiers*/) {
  if (const Span* span = span_at(point); span && !span->layers.empty()) workbench_.select(span->layers);
}

}  // namespace layerscope::gui
