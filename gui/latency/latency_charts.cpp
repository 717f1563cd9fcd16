#include "gui/latency/latency_charts.h"

#include <algorithm>
#include <cmath>

#include "engine/report/rows.h"
#include "engine/report/text.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"

namespace layerscope::gui {
namespace {

constexpr int kHistogramBins = 32;

QString time_text(double milliseconds) { return from_utf8(milliseconds_text(milliseconds)); }

double quantile(std::vector<double> values, double share) {
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

int64_t bytes_moved(const Plan& plan, const Step& step) {
  const Graph& graph = plan.model->graph;
  const int first = step.layers.front();
  const int64_t input_bits =
      element_count(graph.shape(graph.layers[first].inputs[0])) * plan.layers[first].input_format.bits;
  return step.resident_bytes + input_bits / 8 + plan.layers[step.layers.back()].output_bytes;
}

}  // namespace

void show_history(XyChart& chart, const RunLog& log, int layer, std::optional<double> baseline_ms) {
  Series counted_runs{{}, Series::Style::Line, tone_colour(Tone::Measured, chart.palette())};
  Series others{{}, Series::Style::Dots, muted_colour(chart.palette())};
  std::vector<double> times;
  const RunLog::Run& newest = log.runs().back();
  for (const RunLog::Run& run : log.runs()) {
    const double milliseconds = run.milliseconds(layer);
    if (std::isnan(milliseconds)) continue;
    Series& series = run.trace.disturbed ? others : counted_runs;
    series.points += QPointF(static_cast<double>(run.trace.number - newest.trace.number), milliseconds);
    times.push_back(milliseconds);
  }
  if (times.empty()) return chart.show_hint("This layer costs no time.");
  counted_runs.note = [points = counted_runs.points](int run) { return time_text(points[run].y()); };
  others.note = [points = others.points](int run) {
    return time_text(points[run].y()) + ", disturbed and not counted";
  };

  const auto oldest = static_cast<double>(log.runs().front().trace.number - newest.trace.number);
  const Axis runs{.low = std::min(oldest, -100.0), .high = 0, .format = [](double run) {
                    return run == 0 ? "now" : QString::number(run);
                  }};
  Axis time{.title = "ms for each run", .from_zero = true};
  time.fit(0, 1.15 * std::max(quantile(times, 0.95), baseline_ms.value_or(0)));
  std::vector<Series> all{others, counted_runs};
  if (baseline_ms) {
    all.push_back({{},
                   Series::Style::Dashes,
                   tone_colour(Tone::Warning, chart.palette()),
                   QList<QPointF>{{runs.low, *baseline_ms}, {0, *baseline_ms}},
                   listed_notes({"Baseline: " + time_text(*baseline_ms)})});
  }
  chart.show_series(runs, time, std::move(all));
}

void show_distribution(XyChart& chart, const RunLog& log, int layer, std::optional<double> baseline_ms) {
  std::vector<double> times;
  for (const RunLog::Run& run : log.runs()) {
    const bool counts = run.steps == log.runs().back().steps && !run.trace.disturbed;
    if (counts && !std::isnan(run.milliseconds(layer))) times.push_back(run.milliseconds(layer));
  }
  if (times.empty()) return chart.show_hint("There are no undisturbed runs of this yet.");

  const double median = quantile(times, 0.5);
  const double low = std::min(quantile(times, 0), 0.98 * median);
  const double width = std::max(std::max(quantile(times, 0.98), 1.02 * median) - low, 1e-6) / kHistogramBins;
  Series bins{{}, Series::Style::Bars, tone_colour(Tone::Measured, chart.palette())};
  for (int bin = 0; bin < kHistogramBins; ++bin) bins.points += QPointF(low + (bin + 0.5) * width, 0);
  double tallest = 0;
  for (const double time : times) {
    tallest = std::max(tallest, ++bins.points[int(std::min((time - low) / width, kHistogramBins - 1.0))].ry());
  }
  bins.note = [low, width, points = bins.points](int bin) -> QString {
    return counted(qRound(points[bin].y()), "run") + " from " + time_text(low + bin * width) +
           (bin + 1 < kHistogramBins ? " to " + time_text(low + (bin + 1) * width) : " up");
  };
  const auto mark = [&](const QString& name, double time, const QColor& colour) {
    const QString note = name + ": " + time_text(time);
    return Series{name + ' ' + time_text(time), Series::Style::Dashes, colour,
                  QList<QPointF>{{time, 0}, {time, tallest}}, listed_notes({note})};
  };
  std::vector<Series> all{bins, mark("Median", median, chart.palette().color(QPalette::Text)),
                          mark("p95", quantile(times, 0.95), tone_colour(Tone::Error, chart.palette()))};
  if (baseline_ms) all.push_back(mark("Baseline", *baseline_ms, tone_colour(Tone::Warning, chart.palette())));
  chart.show_series({.title = "ms, over " + counted(std::ssize(times), "run")}, {.from_zero = true}, std::move(all));
}

std::vector<int> show_roofline(XyChart& chart, const Snapshot& snapshot, const MachinePeak& peak,
                               const std::vector<int>& selection) {
  constexpr double kGiga = 1e9;
  const Plan& plan = *snapshot.plan;
  std::vector<bool> selected(plan.steps.size());
  for (const int layer : selection) {
    if (plan.layers[layer].step >= 0) selected[plan.layers[layer].step] = true;
  }
  Series layers{{}, Series::Style::Points, tone_colour(Tone::Measured, chart.palette())};
  std::vector<int> steps;
  std::vector<std::string> names;
  double least = 1;
  double greatest = 2 * peak.int8_macs_per_second / peak.bytes_per_second;
  for (int index = 0; index < std::ssize(snapshot.timings.steps); ++index) {
    const Step& step = plan.steps[index];
    if (step.macs == 0) continue;
    const QPointF point(static_cast<double>(step.macs) / static_cast<double>(bytes_moved(plan, step)),
                        1e3 * static_cast<double>(step.macs) / snapshot.timings.steps[index].median_ms / kGiga);
    if (selected[index]) layers.ringed.push_back(static_cast<int>(steps.size()));
    steps.push_back(index);
    layers.points += point;
    names.push_back(step.name + ", " + step.precision);
    least = std::min(least, point.x());
    greatest = std::max(greatest, point.x());
  }
  layers.note = [names, points = layers.points](int point) -> QString {
    return from_utf8(names[point]) +
           QString("\n%1 GMAC/s at %2 MACs a byte").arg(value_text(points[point].y()), value_text(points[point].x()));
  };
  Axis intensity{.title = "MACs a byte", .logarithmic = true};
  intensity.fit(least, greatest);
  const auto roof = [&](const QString& name, double macs_per_second, int colour) {
    const double top = macs_per_second / kGiga;
    const double slope = peak.bytes_per_second / kGiga;
    const QString note = QString("%1: %2 GMAC/s; memory: %3 GB/s").arg(name, value_text(top), value_text(slope));
    return Series{name, Series::Style::Line, series_colour(colour),
                  QList<QPointF>{{intensity.low, intensity.low * slope}, {top / slope, top}, {intensity.high, top}},
                  listed_notes({note})};
  };
  chart.show_series(intensity, {.title = "GMAC/s", .logarithmic = true},
                    {roof("fp32 peak", peak.fp32_macs_per_second, 1), roof("int8 peak", peak.int8_macs_per_second, 2),
                     std::move(layers)});
  return steps;
}

}  // namespace layerscope::gui
