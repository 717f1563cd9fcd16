#pragma once

namespace layerscope {

/// A stretch in which one thread worked on one step. Between its spans, a thread waits for the others.
struct WorkSpan {
  int thread = 0;  ///< 0 is the one that started the run
  int step = 0;
  double start_ms = 0;  ///< since the run began
  double end_ms = 0;
};

}  // namespace layerscope
