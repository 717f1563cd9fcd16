#pragma once

#include <QElapsedTimer>
#include <QTimer>
#include <ctime>

#include "tests/window_checks/checks.h"

namespace layerscope::gui {

/// Finds the longest time for which the GUI thread takes no event.
class StallMeter {
 public:
  StallMeter() {
    QObject::connect(&heartbeat_, &QTimer::timeout, [this] {
      const qint64 gap = since_beat_.restart();
      long_stalls_ += gap > kLongestMs;
      if (gap > longest_ms_) culprit_ = action;
      longest_ms_ = std::max(longest_ms_, gap);
      const double worked_ms = thread_milliseconds() - worked_at_beat_ms_;
      worked_at_beat_ms_ += worked_ms;
      if (worked_ms > longest_work_ms_) costliest_ = action;
      longest_work_ms_ = std::max(longest_work_ms_, worked_ms);
    });
    since_beat_.start();
    heartbeat_.start(5);
  }

  bool print(const QString& name) const {
    const QString text("%1 ms, after “%2”");
    const bool met = print_figure(name, text.arg(longest_ms_).arg(culprit_), "100 ms", long_stalls_ == 0);
    if (!met) print_figure("Stalls over that limit", QString::number(long_stalls_));
    print_figure("The same in processor time", text.arg(qRound(longest_work_ms_)).arg(costliest_));
    return met;
  }

  QString action;  ///< what was done last

 private:
  static constexpr qint64 kLongestMs = 100;

  static double thread_milliseconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
  }

  QTimer heartbeat_;
  QElapsedTimer since_beat_;
  qint64 longest_ms_ = 0;
  int long_stalls_ = 0;
  QString culprit_;
  double worked_at_beat_ms_ = thread_milliseconds();
  double longest_work_ms_ = 0;
  QString costliest_;
};

}  // namespace layerscope::gui
