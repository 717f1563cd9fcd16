#pragma once

#include "engine/execute/executor.h"

namespace layerscope {

/// Keeps a bounded number of the samples that it is offered, spread evenly over all of them.
class SampleKeeper {
 public:
  void offer(std::shared_ptr<const Sample> sample);
  const Samples& kept() const { return kept_; }

 private:
  Samples kept_;
  int64_t offered_ = 0;
  int64_t stride_ = 1;
};

/// Runs from a fresh state.
void run_sample(Executor& executor, const Sample& sample);

/// Up to `count` of the samples, spread evenly.
Samples spread_choice(const Samples& samples, size_t count);

}  // namespace layerscope
