#pragma once

#include <string>
#include <utility>
#include <vector>

namespace layerscope::conformance {

/// While one lives, a crash prints its text and ends the process with status 1. Kernels run between pages that fault
/// when touched, so a crash is an ordinary way for them to fail.
class CrashNotice {
 public:
  CrashNotice();
  ~CrashNotice();
  CrashNotice(const CrashNotice&) = delete;
  CrashNotice& operator=(const CrashNotice&) = delete;

  void set(const std::string& text) { text_ = text + '\n'; }

 private:
  static void report(int signal);

  std::string text_;
  std::vector<std::pair<int, void (*)(int)>> earlier_handlers_;
};

}  // namespace layerscope::conformance
