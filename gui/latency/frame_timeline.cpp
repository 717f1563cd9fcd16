#include "gui/latency/frame_timeline.h"

#include <QPainter>
#include <QtMath>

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
  threads_ = snapshot.plan->threads;
  run_start_ms_ = since(run.preprocessed);
  run_ms_ = run.run_ms;
  spans_ = {{0, "waiting for the network", 0, since(run.taken)}, {1, "preprocessing", since(run.taken), run_start_ms_}};
  for (const WorkSpan& work : snapshot.last_work) {
    const Step& step = snapshot.plan->steps[work.step];
    spans_.push_back({1 + work.thread, from_utf8(step.name), run_start_ms_ + work.start_ms, run_start_ms_ + work.end_ms,
                      work.step, step.layers});
  }
  spans_.push_back({1 + threads_, "waiting for the window", run_start_ms_ + run_ms_, since(taken)});
  spans_.push_back({1 + threads_, "painting", since(taken), since(painted)});
  show_hint({});
}

void FrameTimeline::set_inference_only(bool only) {
  inference_only_ = only;
  update();
}

QString FrameTimeline::line_name(int line) const {
  if (line == 0) return "Capture";
  if (line > threads_) return "Window";
  return threads_ == 1 ? "Network" : QString("Network %1").arg(line);
}

QColor FrameTimeline::fill_of(const Span& span, const std::set<int>& selection) const {
  if (std::ranges::any_of(span.layers, [&](int layer) { return selection.contains(layer); })) {
    return tone_fill(Tone::Warning, palette(), 0.8);
  }
  if (span.layers.empty()) return palette().color(QPalette::Mid).darker(span.name.startsWith("waiting") ? 100 : 120);
  return tone_fill(Tone::Measured, palette(), span.step % 2 == 0 ? 0.4 : 0.6);
}

void FrameTimeline::paint(QPainter& painter, const QRect& bounds) {
  if (spans_.empty()) return;
  const int first_line = inference_only_ ? 1 : 0;
  const int lines = inference_only_ ? threads_ : threads_ + 2;
  const double origin_ms = inference_only_ ? run_start_ms_ : 0;
  const Axis time{inference_only_ ? "ms of inference" : "ms since capture", 0,
                  inference_only_ ? run_ms_ : spans_.back().end_ms};
  const int indent = fontMetrics().horizontalAdvance(line_name(threads_) + ' ');
  const Plot plot = paint_axes(painter, palette(), bounds.adjusted(indent, 0, 0, 0), time, {});
  const double pitch = plot.area.height() / lines;
  for (int line = 0; line < lines; line += qCeil(0.8 * fontMetrics().height() / std::max(pitch, 1.0))) {
    painter.drawText(QRectF(bounds.left(), plot.area.top() + line * pitch, indent, pitch),
                     Qt::AlignVCenter | Qt::TextDontClip, line_name(first_line + line));
  }

  const std::set<int> selection(workbench_.selection().begin(), workbench_.selection().end());
  painter.setPen(palette().color(QPalette::Text));
  for (Span& span : spans_) {
    span.area = {};
    if (inference_only_ && span.step < 0) continue;
    const double left = plot.area.left() + time.fraction_of(span.start_ms - origin_ms) * plot.area.width();
    const double right = plot.area.left() + time.fraction_of(span.end_ms - origin_ms) * plot.area.width();
    span.area = {left, plot.area.top() + (span.line - first_line + 0.1) * pitch, right - left, 0.8 * pitch};
    painter.fillRect(span.area, fill_of(span, selection));
    if (span.area.width() > 5 * fontMetrics().averageCharWidth() && pitch >= fontMetrics().height()) {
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
