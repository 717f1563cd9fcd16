#include "engine/conformance/crash_notice.h"

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace layerscope::conformance {
namespace {

constexpr std::array kCrashSignals{
#ifdef SIGBUS
    SIGBUS,
#endif
    SIGSEGV, SIGILL, SIGFPE, SIGABRT};

const CrashNotice* current_notice = nullptr;

}  // namespace

CrashNotice::CrashNotice() {
  current_notice = this;
  for (const int signal : kCrashSignals) earlier_handlers_.emplace_back(signal, std::signal(signal, report));
}

CrashNotice::~CrashNotice() {
  for (const auto& [signal, handler] : earlier_handlers_) std::signal(signal, handler);
  current_notice = nullptr;
}

void CrashNotice::report(int /*signal*/) {
  std::fputs(current_notice->text_.c_str(), stderr);
  std::fflush(stderr);
  std::_Exit(1);
}

}  // namespace layerscope::conformance
