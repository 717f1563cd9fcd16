#pragma once

#include <cstdint>
#include <vector>

#include "base/codec.h"
#include "layers/walk.h"

namespace layerscope::cpu {

/// Reads a tensor along one axis of a walk: by runs where the offsets form them, else by gathering.
class RowSource {
 public:
  /// The floats of working memory that `read` needs.
  static constexpr int64_t kSpan = 4096;

  RowSource(const ls_tensor& tensor, WalkAxis axis, float fill_value);

  const Decoder& decoder() const { return decoder_; }
  int64_t count() const { return axis_.count; }
  bool contiguous() const { return runs_.empty(); }
  bool has_long_runs() const { return has_long_runs_; }
  float fill_value() const { return fill_; }

  /// Calls `visit(done, position, length)` for each run of the indices first…first + count − 1, from `base`.
  /// A negative position stands for the fill.
  template <typename Visit>
  void for_each_run(int64_t base, int64_t first, int64_t count, Visit visit) const {
    for (int64_t done = 0; done < count;) {
      const int64_t length = contiguous() || base < 0 ? count : std::min<int64_t>(count - done, runs_[first + done]);
      visit(done, base + axis_.offset(first + done), length);
      done += length;
    }
  }

  void read(const void* data, int64_t base, int64_t first, int64_t count, float* values, float* span) const;

 private:
  /// The stretch of the source that kChunk neighbouring indices read.
  struct Chunk {
    int64_t start = 0;
    int64_t length = 0;
  };
  static constexpr int64_t kChunk = 256;

  void plan_gathers();
  void read_runs(const void* data, int64_t base, int64_t first, int64_t count, float* values) const;

  Decoder decoder_;
  WalkAxis axis_;
  float fill_;
  bool has_long_runs_ = true;
  std::vector<int32_t> runs_;  ///< for each index, how many from it on are neighbours in the source
  std::vector<Chunk> chunks_;
  Buffer<int32_t> picks_;  ///< for each index, its place in its chunk's stretch; the fill follows the stretch
};

}  // namespace layerscope::cpu
