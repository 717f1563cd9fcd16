#include <layerscope/arithmetic.h>

#include "base/codec.h"
#include "base/vector_math.h"
#include "layers/layers.h"
#include "layers/range_kernel.h"

namespace layerscope::cpu {
namespace {

/// Channels last; the units are pixels. Their squares lie between zeros, so every window is whole.
class Lrn : public RangeKernel {
 public:
  explicit Lrn(const ls_problem& problem)
      : RangeKernel(problem, "lrn"),
        lrn_(problem.layers->as.lrn),
        decoder_(input_of(problem)),
        encoder_(output_of(problem)),
        channels_(input_of(problem).shape[1]),
        before_(std::min<int64_t>((lrn_.size - 1) / 2, channels_ - 1)),
        window_(before_ + 1 + std::min<int64_t>(lrn_.size / 2, channels_ - 1)),
        pitch_(channels_ + window_ - 1),
        block_pixels_(std::max<int64_t>(kBlock / channels_, 1)),
        block_(thread_scratch_bytes, block_pixels_ * channels_),
        squares_(thread_scratch_bytes, block_pixels_ * pitch_),
        sums_(thread_scratch_bytes, block_pixels_ * channels_) {
    share_units(kit::row_count(output_of(problem)), channels_ * (2 + window_ / 2));
  }

 private:
  void run_range(const ls_buffers& buffers, int64_t first, int64_t end) const override {
    float* block = block_.in(buffers.thread_scratch);
    float* squares = squares_.in(buffers.thread_scratch);
    float* sums = sums_.in(buffers.thread_scratch);
    fill(squares, block_pixels_ * pitch_, 0);
    for_each_block(first, end, block_pixels_, [&](int64_t pixel, int64_t pixels) {
      const int64_t position = pixel * channels_;
      const float* values = decoder_.view(input(buffers), position, pixels * channels_, block);
      sum_squares(values, pixels, squares, sums);
      float* results = encoder_.target(output(buffers), position, block);
      generate(results, pixels * channels_, [=, lrn = lrn_](int64_t index) {
        return kit::local_response<VectorMath>(lrn, load(values + index), load(sums + index));
      });
      encoder_.encode(results, output(buffers), position, pixels * channels_);
    });
  }

  void sum_squares(const float* values, int64_t pixels, float* squares, float* sums) const {
    for (int64_t pixel = 0; pixel < pixels; ++pixel) {
      const float* row = values + pixel * channels_;
      generate(squares + pixel * pitch_ + before_, channels_,
               [=](int64_t channel) { return load(row + channel) * load(row + channel); });
    }
    for (int64_t pixel = 0; pixel < pixels; ++pixel) {
      const float* row = squares + pixel * pitch_;
      generate(sums + pixel * channels_, channels_, [=, window = window_](int64_t channel) {
        Floats sum = load(row + channel);
        for (int64_t tap = 1; tap < window; ++tap) sum += load(row + channel + tap);
        return sum;
      });
    }
  }

  ls_lrn lrn_;
  Decoder decoder_;
  Encoder encoder_;
  int64_t channels_;
  int64_t before_;
  int64_t window_;
  int64_t pitch_;
  int64_t block_pixels_;
  Scratch<float> block_;
  Scratch<float> squares_;
  Scratch<float> sums_;
};

}  // namespace

KernelPointer prepare_lrn(const ls_problem& problem) { return std::make_unique<Lrn>(problem); }

}  // namespace layerscope::cpu
