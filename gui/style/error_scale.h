#pragma once

#include "gui/style/tone.h"

namespace layerscope::gui {

/// 0 for an error too small to matter (60 dB), 1 for one as large as the signal.
inline double error_share(double sqnr_db) { return 1 - sqnr_db / 60; }

inline constexpr int kRuinedDb = 10;
inline constexpr int kDoubtfulDb = 20;

inline Tone error_tone(double sqnr_db) {
  return sqnr_db < kRuinedDb ? Tone::Error : sqnr_db < kDoubtfulDb ? Tone::Warning : Tone::Good;
}

}  // namespace layerscope::gui
