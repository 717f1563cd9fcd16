#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "engine/graph/progress.h"

namespace layerscope::cli {

/// Names come from users' files, so control characters other than a line feed become spaces before a terminal acts on
/// them.
std::string printable(std::string_view text);

/// To standard error, after the program's name.
void print_message(std::string_view message);

/// Shows jobs that take a while on standard error: on a terminal one line that changes, elsewhere a line now and then.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  /// Valid while this object lives.
  Progress callback();

 private:
  using Clock = std::chrono::steady_clock;

  void show(std::string_view activity, int64_t done, int64_t total);

  bool is_terminal_;
  Clock::time_point last_shown_ = Clock::now();
};

}  // namespace layerscope::cli
