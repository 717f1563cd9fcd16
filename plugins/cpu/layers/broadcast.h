#pragma once

#include <cstdint>

#include "base/codec.h"
#include "layers/walk.h"

namespace layerscope::cpu {

/// For an input whose rows are each repeated for a run of the output's rows, as a gate for each image and channel is:
/// the length of those runs. 0 for any other input.
int64_t repeats_of_each_row(const ls_tensor& input, const ls_tensor& output);

/// An input of an element-wise operation, read at the positions of the output.
class Broadcast {
 public:
  /// What one thread has of it while it runs.
  struct Reading {
    const void* data;
    float* spare;
    int64_t repeated_from = -1;  ///< the position of the row that `spare` repeats
  };

  Broadcast(const ls_tensor& input, const ls_tensor& output, int64_t& thread_scratch_bytes);

  const Decoder& decoder() const { return decoder_; }
  /// Whether it has the output's shape, and so its positions.
  bool whole() const { return rows_.empty() && row_.stride == 1; }

  Reading begin(const void* data, void* thread_scratch) const { return {data, spare_.in(thread_scratch)}; }
  /// The most that `read` gives from `position` on.
  int64_t available(int64_t position) const {
    return period_ == 0 ? kBlock : std::min(kBlock, period_ - position % period_);
  }
  const float* read(Reading& reading, int64_t position, int64_t count) const;

 private:
  const float* read_repeated(Reading& reading, int64_t position) const;

  Decoder decoder_;
  Walk rows_;
  WalkAxis row_;
  int64_t period_ = 0;  ///< for how many positions one row repeats, if that is worth decoding it only once
  Scratch<float> spare_;
};

}  // namespace layerscope::cpu
