#pragma once

#include <cstdint>
#include <string>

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

}  // namespace layerscope
