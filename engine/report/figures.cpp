#include "engine/report/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "engine/graph/error.h"
#include "engine/report/text.h"

namespace layerscope {
namespace {

constexpr double kLargestFigure = 1e18;

std::string whole_bytes_text(double bytes) { return bytes_text(std::llround(bytes)); }
std::string whole_count_text(double count) { return count_text(std::llround(count)); }
std::string in_percent_text(double percent) { return fmt::format("{:.2f}%", percent); }
std::string points_text(double points) { return fmt::format("{:.2f} points", points); }

constexpr std::array kFigures{
    Figure{"median_ms", "Median latency", "/latency_ms/median", milliseconds_text},
    Figure{"p95_ms", "p95 latency", "/latency_ms/p95", milliseconds_text},
    Figure{"slowdown", "Slowdown against the baseline", "/baseline/slowdown", in_percent_text},
    Figure{"weight_bytes", "Weight memory", "/weight_bytes", whole_bytes_text},
    Figure{"arena_bytes", "Activation memory", "/arena_bytes", whole_bytes_text},
    Figure{"sqnr_db", "Output SQNR", "/sqnr_db", sqnr_text, true},
    Figure{"top1", "Top-1", "/accuracy/top1", in_percent_text, true},
    Figure{"top5", "Top-5", "/accuracy/top5", in_percent_text, true},
    Figure{"top1_drop", "Top-1 loss", "/accuracy/top1_drop", points_text},
    Figure{"agreement", "Agreement", "/accuracy/agreement", in_percent_text, true},
    Figure{"cycles", "Simulated cycle count", "/simulation/cycles", whole_count_text},
    Figure{"utilization", "Simulated utilisation", "/simulation/utilization", in_percent_text, true},
};

}  // namespace

std::span<const Figure> all_figures() { return kFigures; }

const Figure& figure_named(std::string_view key) {
  const auto* found = std::ranges::find(kFigures, key, &Figure::key);
  if (found != kFigures.end()) return *found;
  std::string keys;
  for (const Figure& figure : kFigures) keys += concatenate(keys.empty() ? "" : ", ", figure.key);
  refuse("'", key, "' is no figure. The figures are ", keys);
}

std::optional<double> RunSummary::figure(std::string_view key) const {
  const auto found = figures.find(key);
  return found == figures.end() ? std::nullopt : std::optional(found->second);
}

Limit parse_limit(std::string_view text, bool is_maximum) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) refuse("takes FIGURE=NUMBER, such as median_ms=5");
  Limit limit{&figure_named(text.substr(0, equals)), is_maximum};
  const std::string_view number = text.substr(equals + 1);
  const char* end = number.data() + number.size();
  const std::from_chars_result read = std::from_chars(number.data(), end, limit.bound);
  if (read.ec != std::errc() || read.ptr != end || !(std::abs(limit.bound) < kLargestFigure)) {
    refuse("'", number, "' is not a number such as 2.5 or 3e6");
  }
  return limit;
}

std::string LimitOutcome::text() const {
  const Figure& figure = *limit.figure;
  const std::string bound = figure.text(limit.bound);
  if (!value) return fmt::format("{} was not measured, so the limit of {} counts as missed", figure.title, bound);
  const char* place = is_met() ? "within" : limit.is_maximum ? "above" : "below";
  return fmt::format("{} is {}, {} the limit of {}", figure.title, figure.text(*value), place, bound);
}

}  // namespace layerscope
