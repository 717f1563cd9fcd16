#include "engine/report/text.h"

#include <fmt/core.h>
#include <glib.h>

#include <algorithm>
#include <cmath>

#include "engine/platform/urls.h"
#include "engine/report/owned.h"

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

std::string milliseconds_text(double milliseconds) {
  if (milliseconds > 0 && milliseconds < 0.01) return short_number(1000 * milliseconds) + " µs";
  return short_number(milliseconds) + " ms";
}

std::string sqnr_text(double sqnr_db) {
  if (std::isnan(sqnr_db)) return "undefined";
  if (std::isinf(sqnr_db)) return sqnr_db > 0 ? "exact" : "no signal";
  return fmt::format("{:.1f} dB", sqnr_db);
}

std::string percent_text(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string shown_text(std::string_view text) {
  std::string line = without_credentials(text);
  std::ranges::replace_if(
      line, [](char letter) { return g_ascii_iscntrl(letter); }, ' ');
  return Owned<char, g_free>(g_utf8_make_valid(line.c_str(), -1)).get();
}

std::string spreadsheet_text(std::string text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  if (first != std::string::npos && first == text.find_first_of("=+-@")) text.insert(0, "'");
  return text;
}

std::string command_text(std::span<const std::string> words) {
  const auto is_plain = [](char letter) {
    return g_ascii_isalnum(letter) || std::string_view("_-+=.,:/@%").find(letter) != std::string_view::npos;
  };
  std::string command;
  for (const std::string& typed : words) {
    const std::string word = location_without_credentials(typed);
    if (!command.empty()) command += ' ';
    command += !word.empty() && std::ranges::all_of(word, is_plain)
                   ? word
                   : Owned<char, g_free>(g_shell_quote(word.c_str())).get();
  }
  return command;
}

}  // namespace layerscope
