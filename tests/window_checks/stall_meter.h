#pragma once

#include <QElapsedTimer>
#include <QTimer>

#include "tests/window_checks/checks.h"

namespace layerscope::gui {

/// Finds the longest time for which the GUI thread takes no event.
class StallMeter {
 public:
  StallMeter() {
    QObject::connect(&heartbeat_, &QTimer::timeout, [this] {
      const qint64 gap = since_beat_.restart();
      if (gap > longest_ms_) culprit_ = action;
      longest_ms_ = std::max(longest_ms_, gap);
    });
    since_beat_.start();
    heartbeat_.start(5);
  }

  bool print(const QString& name) const {
    return print_figure(name, QString("%1 ms, after “%2”").arg(longest_ms_).arg(culprit_), "100 ms",
                        longest_ms_ <= 100);
  }

  QString action;  ///< what was done last

 private:
  QTimer heartbeat_;
  QElapsedTimer since_beat_;
  qint64 longest_ms_ = 0;
  QString culprit_;
};

}  // namespace layerscope::gui
