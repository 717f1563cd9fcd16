#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

/// The figures of a whole run, which comparisons show and limits bound.
namespace layerscope {

struct Figure {
  std::string_view key;  ///< as `--max` and `--min` take it
  std::string_view title;
  const char* json_pointer;  ///< where a JSON report has it
  std::string (*text)(double value);
  bool higher_is_better = false;
};

std::span<const Figure> all_figures();

/// Refuses an unknown key, listing the known ones.
const Figure& figure_named(std::string_view key);

/// What a later run is compared with.
struct RunSummary {
  std::string name;
  std::string conditions;                              ///< processor, instruction set and threads; empty if unknown
  std::string inputs;                                  ///< their shapes; empty if unknown
  std::map<std::string, double, std::less<>> figures;  ///< by key; only those that the run has
  std::map<std::string, double> row_median_ms;         ///< by the names of layer_rows()

  std::optional<double> figure(std::string_view key) const;
};

struct Limit {
  const Figure* figure = nullptr;
  bool is_maximum = true;
  double bound = 0;
};

/// Reads `median_ms=5`.
Limit parse_limit(std::string_view text, bool is_maximum);

struct LimitOutcome {
  Limit limit;
  std::optional<double> value;

  /// A figure that the run lacks misses its limit.
  bool is_met() const { return value && (limit.is_maximum ? *value <= limit.bound : *value >= limit.bound); }
  /// "Median latency is 6.20 ms, above the limit of 5.00 ms".
  std::string text() const;
};

}  // namespace layerscope
