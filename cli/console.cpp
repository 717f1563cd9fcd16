#include "cli/console.h"

#include <algorithm>
#include <iostream>

#include "engine/platform/system.h"

namespace layerscope::cli {
namespace {

constexpr std::chrono::milliseconds kTerminalInterval{100};
constexpr std::chrono::milliseconds kLogInterval{2000};
constexpr std::string_view kEraseLine = "\r\033[K";

}  // namespace

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result, [](unsigned char letter) { return (letter < ' ' && letter != '\n') || letter == '\x7f'; }, ' ');
  return result;
}

void print_message(std::string_view message) { std::cerr << "layerscope-cli: " << printable(message) << '\n'; }

ProgressLine::ProgressLine() : is_terminal_(error_output_is_terminal()) {}

ProgressLine::~ProgressLine() {
  if (is_terminal_) std::cerr << kEraseLine;
}

Progress ProgressLine::callback() {
  return [this](std::string_view activity, int64_t done, int64_t total) { show(activity, done, total); };
}

void ProgressLine::show(std::string_view activity, int64_t done, int64_t total) {
  const Clock::time_point now = Clock::now();
  if (now - last_shown_ < (is_terminal_ ? kTerminalInterval : kLogInterval)) return;
  last_shown_ = now;
  const std::string line = printable(activity) + (total > 0 ? concatenate(": ", 100 * done / total, '%') : "…");
  std::cerr << (is_terminal_ ? concatenate(kEraseLine, line) : line + '\n');
}

}  // namespace layerscope::cli
