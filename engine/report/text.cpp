#include "engine/report/text.h"

#include <fmt/core.h>

#include <cmath>

namespace layerscope {
namespace {

/// Three significant digits from 1 upwards, and three decimals below.
std::string short_number(double number) {
  const int decimals = number >= 99.95 ? 0 : number >= 9.995 ? 1 : number >= 0.9995 ? 2 : 3;
  return fmt::format("{:.{}f}", number, decimals);
}

std::string with_prefix(int64_t count, std::string_view unit) {
  if (count < 1000) return fmt::format("{}{}{}", count, unit.empty() ? "" : " ", unit);
  constexpr std::string_view kPrefixes = "kMGTPE";
  double number = static_cast<double>(count) / 1000;
  size_t prefix = 0;
  for (; number >= 999.5; number /= 1000) ++prefix;
  return fmt::format("{} {}{}", short_number(number), kPrefixes[prefix], unit);
}

}  // namespace

std::string count_text(int64_t count) { return with_prefix(count, ""); }

std::string bytes_text(int64_t bytes) { return with_prefix(bytes, "B"); }

std::string milliseconds_text(double milliseconds) { return short_number(milliseconds) + " ms"; }

std::string sqnr_text(double sqnr_db) {
  if (std::isnan(sqnr_db)) return "undefined";
  if (std::isinf(sqnr_db)) return sqnr_db > 0 ? "exact" : "no signal";
  return fmt::format("{:.1f} dB", sqnr_db);
}

std::string percent_text(double share) { return fmt::format("{:.1f}%", 100 * share); }

}  // namespace layerscope
