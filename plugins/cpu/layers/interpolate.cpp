#include <array>
#include <vector>

#include "base/codec.h"
#include "layers/layers.h"
#include "layers/range_kernel.h"
#include "layers/spatial.h"

namespace layerscope::cpu {
namespace {

/// Two input indices, and the share of the second.
struct Blend {
  std::array<int64_t, 2> indices{};
  float share = 0;
};

HWY_INLINE Floats blend(Floats a, Floats b, float share) { return a + (b - a) * splat(share); }

/// Channels last; the units are output pixels.
template <int kAxes>
class Interpolate : public RangeKernel {
 public:
  explicit Interpolate(const ls_problem& problem)
      : RangeKernel(problem, "interpolate"),
        decoder_(input_of(problem)),
        encoder_(output_of(problem)),
        sizes_(spatial_sizes(input_of(problem))),
        channels_(input_of(problem).shape[1]),
        strip_pixels_(std::max<int64_t>(4 * kBlock / channels_, 1)),
        decoded_(thread_scratch_bytes, kRows * sizes_[2] * channels_),
        results_(thread_scratch_bytes, strip_pixels_ * channels_) {
    const std::array<int64_t, 3> output_sizes = spatial_sizes(output_of(problem));
    for (int axis = 0; axis < 3; ++axis) {
      blends_[axis].resize(output_sizes[axis]);
      for (int64_t index = 0; axis >= 3 - kAxes && index < output_sizes[axis]; ++index) {
        const float position = problem.layers->as.interpolate.positions[axis - (3 - kAxes)][index];
        const auto before = std::min(static_cast<int64_t>(position), sizes_[axis] - 1);
        blends_[axis][index] = {{before, std::min(before + 1, sizes_[axis] - 1)},
                                position - static_cast<float>(before)};
      }
    }
    share_units(kit::row_count(output_of(problem)), round_up(channels_, kLanes) * kAxes);
  }

 private:
  static constexpr int kRows = 1 << (kAxes - 1);

  void run_range(const ls_buffers& buffers, int64_t first, int64_t end) const override {
    for_each_row_part(first, end, std::ssize(blends_[2]), strip_pixels_,
                      [&](int64_t row, int64_t column, int64_t count) { run_strip(buffers, row, column, count); });
  }

  void run_strip(const ls_buffers& buffers, int64_t row, int64_t column, int64_t count) const {
    const int64_t plane = row / std::ssize(blends_[1]);
    const int64_t image = plane / std::ssize(blends_[0]);
    const Blend depth = blends_[0][plane % std::ssize(blends_[0])];
    const Blend height = blends_[1][row % std::ssize(blends_[1])];
    const Blend* pixels = &blends_[2][column];
    int64_t left = sizes_[2];
    int64_t right = 0;
    for (int64_t pixel = 0; pixel < count; ++pixel) {
      left = std::min(left, pixels[pixel].indices[0]);
      right = std::max(right, pixels[pixel].indices[1] + 1);
    }
    std::array<const float*, kRows> rows{};
    for (int index = 0; index < kRows; ++index) {
      const int64_t line = (image * sizes_[0] + depth.indices[index / 2]) * sizes_[1] + height.indices[index % 2];
      rows[index] = decoder_.view(input(buffers), (line * sizes_[2] + left) * channels_, (right - left) * channels_,
                                  decoded_.in(buffers.thread_scratch) + index * sizes_[2] * channels_);
    }
    const int64_t position = (row * std::ssize(blends_[2]) + column) * channels_;
    float* results = encoder_.target(output(buffers), position, results_.in(buffers.thread_scratch));
    for (int64_t pixel = 0; pixel < count; ++pixel) {
      const int64_t a = (pixels[pixel].indices[0] - left) * channels_;
      const int64_t b = (pixels[pixel].indices[1] - left) * channels_;
      const float share = pixels[pixel].share;
      generate(results + pixel * channels_, channels_, [=](int64_t channel) {
        const auto line = [&](int index) {
          return blend(load(rows[index] + a + channel), load(rows[index] + b + channel), share);
        };
        if constexpr (kAxes == 1) return line(0);
        if constexpr (kAxes == 2) return blend(line(0), line(1), height.share);
        if constexpr (kAxes == 3)
          return blend(blend(line(0), line(1), height.share), blend(line(2), line(3), height.share), depth.share);
      });
    }
    encoder_.encode(results, output(buffers), position, count * channels_);
  }

  Decoder decoder_;
  Encoder encoder_;
  std::array<int64_t, 3> sizes_;
  std::array<std::vector<Blend>, 3> blends_;
  int64_t channels_;
  int64_t strip_pixels_;
  Scratch<float> decoded_;
  Scratch<float> results_;
};

}  // namespace

KernelPointer prepare_interpolate(const ls_problem& problem) {
  const int axes = input_of(problem).rank - 2;
  if (axes == 1) return std::make_unique<Interpolate<1>>(problem);
  if (axes == 2) return std::make_unique<Interpolate<2>>(problem);
  return std::make_unique<Interpolate<3>>(problem);
}

}  // namespace layerscope::cpu
