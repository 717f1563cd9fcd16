#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

/// How figures read in reports, tables and the window.
namespace layerscope {

/// "912", "1.81 G": three significant digits.
std::string count_text(int64_t count);
/// "912 B", "11.7 MB": powers of 1,000.
std::string bytes_text(int64_t bytes);
/// "0.042 ms", "12.3 ms".
std::string milliseconds_text(double milliseconds);
/// "38.2 dB", or "exact" for an infinite ratio.
std::string sqnr_text(double sqnr_db);
/// "57.0%" for 0.57.
std::string percent_text(double share);

/// Users' text as a report shows it: valid UTF-8 on one line, without the credentials of URLs.
std::string shown_text(std::string_view text);
/// With an apostrophe before what a spreadsheet would take for a formula.
std::string spreadsheet_text(std::string text);
/// The words as a POSIX shell reads them back, without the credentials of URLs.
std::string command_text(std::span<const std::string> words);

}  // namespace layerscope
