#include "engine/report/document/column_chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/report/text.h"

namespace layerscope::document {
namespace {

using Anchor = Drawing::Label::Anchor;

constexpr double kPlotLeft = 60;
constexpr double kPlotTop = 10;
constexpr double kPlotWidth = Drawing::kWidth - kPlotLeft - 14;
constexpr double kPlotHeight = 170;
constexpr double kLineHeight = 22;
constexpr double kWidestStack = 48;

/// 1, 2 or 5 times a power of ten, of which at most `count` cover `span`.
double round_step(double span, int count) {
  const double power = std::pow(10, std::floor(std::log10(span / count)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power * count >= span) return factor * power;
  }
  return 10 * power;
}

struct ValueAxis {
  double step = 1;
  int lowest = 0;  ///< in steps
  int highest = 1;

  double y(double value) const { return kPlotTop + kPlotHeight * (highest - value / step) / (highest - lowest); }
};

ValueAxis axis_for(const ColumnChart& chart) {
  double low = 0;
  double high = 0;
  for (const ColumnChart::Stack& stack : chart.stacks) {
    double end = 0;
    for (const ColumnChart::Part& part : stack.parts) end += part.value;
    low = std::min(low, end);
    high = std::max({high, end, stack.mark.value_or(0)});
  }
  if (high <= low) return {};
  const double step = round_step(high - low, 5);
  return {step, static_cast<int>(std::floor(low / step)), static_cast<int>(std::ceil(high / step))};
}

void draw_grid(const ValueAxis& axis, Drawing& drawing) {
  for (int tick = axis.lowest; tick <= axis.highest; ++tick) {
    const double value = tick * axis.step;
    drawing.boxes.push_back({kPlotLeft, axis.y(value) - 0.5, kPlotWidth, 1, tick == 0 ? Ink::Grey : Ink::Line});
    const std::string text = value >= 1000 ? count_text(std::llround(value)) : fmt::format("{:g}", value);
    drawing.labels.push_back({kPlotLeft - 8, axis.y(value), text, Anchor::End});
  }
}

void draw_stacks(const std::vector<ColumnChart::Stack>& stacks, const ValueAxis& axis, Drawing& drawing) {
  const double count = std::max<double>(1, static_cast<double>(stacks.size()));
  const double pitch = kPlotWidth / count;
  const double width = std::min(0.8 * pitch, kWidestStack);
  const auto numbered_every = static_cast<size_t>(std::max(1.0, round_step(count, 20)));
  for (size_t index = 0; index < stacks.size(); ++index) {
    const ColumnChart::Stack& stack = stacks[index];
    const double middle = kPlotLeft + pitch * (static_cast<double>(index) + 0.5);
    double start = 0;
    for (const ColumnChart::Part& part : stack.parts) {
      const double end = start + part.value;
      const double height = std::abs(axis.y(end) - axis.y(start));
      const double top = axis.y(std::max(start, end));
      if (height > 0) drawing.boxes.push_back({middle - width / 2, top, width, height, part.ink, 1, stack.hint});
      start = end;
    }
    if (stack.mark) drawing.boxes.push_back({middle - width / 2, axis.y(*stack.mark) - 1, width, 2, Ink::Text});
    if ((index + 1) % numbered_every == 0) {
      drawing.labels.push_back({middle, kPlotTop + kPlotHeight + 13, std::to_string(index + 1), Anchor::Middle});
    }
  }
}

void draw_legend(const std::vector<ColumnChart::Key>& legend, Drawing& drawing) {
  constexpr double kSwatch = 11;
  constexpr double kLetterWidth = 0.62 * Drawing::kFontSize;
  double x = Drawing::kWidth;
  for (const ColumnChart::Key& key : legend) {
    const double width = 3 * kSwatch + kLetterWidth * static_cast<double>(key.text.size());
    if (x + width > Drawing::kWidth) {
      x = kPlotLeft;
      drawing.height += kLineHeight;
    }
    const double y = drawing.height - kLineHeight / 2;
    const double thickness = key.ink == Ink::Text ? 2 : kSwatch;
    drawing.boxes.push_back({x, y - thickness / 2, kSwatch, thickness, key.ink});
    drawing.labels.push_back({x + kSwatch + 5, y, key.text});
    x += width;
  }
}

}  // namespace

Drawing draw(const ColumnChart& chart) {
  Drawing drawing{.title = chart.title, .height = kPlotTop + kPlotHeight + kLineHeight + 4};
  const ValueAxis axis = axis_for(chart);
  draw_grid(axis, drawing);
  draw_stacks(chart.stacks, axis, drawing);
  draw_legend(chart.legend, drawing);
  return drawing;
}

}  // namespace layerscope::document
