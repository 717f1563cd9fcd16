#include <layerscope/arithmetic.h>

#include <array>
#include <vector>

#include "layers/layers.h"
#include "layers/range_kernel.h"
#include "layers/spatial.h"
#include "layers/sums.h"

namespace layerscope::cpu {
namespace {

/// The taps of one output index that lie inside the input.
struct Taps {
  int64_t first;  ///< the input index of the first
  int64_t count;
  int64_t divisor;
};

std::vector<Taps> taps_along(const ls_pool& pool, int axis, int64_t input_size, int64_t output_size) {
  ls_pool inside = pool;
  inside.count_padding = 0;
  const int64_t dilation = pool.window.dilation[axis];
  std::vector<Taps> taps;
  for (int64_t index = 0; index < output_size; ++index) {
    const int64_t start = index * pool.window.stride[axis] - pool.window.pad_begin[axis];
    taps.push_back({start + round_up(std::max<int64_t>(-start, 0), dilation),
                    kit::counted_taps(inside, axis, index, input_size),
                    kit::counted_taps(pool, axis, index, input_size)});
  }
  return taps;
}

/// Neighbouring output pixels of one row, and the rows of input that their windows cover.
struct Strip {
  const void* const* rows;
  int64_t row_count;
  int64_t first_column;  ///< of the input, where `rows` point
  const Taps* pixels;
  int64_t pixel_count;
  int64_t lanes;  ///< of a pixel
  int64_t dilation;
};

/// kVectors of one pixel's lanes, from `lane` on. Unless kSide is 0, the window has that many rows and columns.
template <typename Accumulator, int kSide, int kVectors, typename Lane>
HWY_INLINE void pool_lanes(const Strip& strip, const Taps& taps, int64_t lane, Lane* to) {
  Accumulator sums[kVectors];
  const int64_t offset = (taps.first - strip.first_column) * strip.lanes + lane;
  const auto add_tap = [&](int64_t row, int64_t tap) {
    const Lane* from = static_cast<const Lane*>(strip.rows[row]) + offset + tap * strip.dilation * strip.lanes;
#pragma GCC unroll 4
    for (int index = 0; index < kVectors; ++index) sums[index].add(load(from + index * kLanesOf<Lane>));
  };
  if constexpr (kSide > 0) {
#pragma GCC unroll 9
    for (int tap = 0; tap < kSide * kSide; ++tap) add_tap(tap / kSide, tap % kSide);
  } else {
    for (int64_t row = 0; row < strip.row_count; ++row) {
      for (int64_t tap = 0; tap < taps.count; ++tap) add_tap(row, tap);
    }
  }
#pragma GCC unroll 4
  for (int index = 0; index < kVectors; ++index, lane += kLanesOf<Lane>)
    store(sums[index].result(), to + lane, strip.lanes - lane);
}

template <typename Accumulator, typename Lane>
void pool_strip(const Strip strip, Lane* to) {
  for (int64_t pixel = 0; pixel < strip.pixel_count; ++pixel, to += strip.lanes) {
    const Taps taps = strip.pixels[pixel];
    const int64_t side = taps.count == strip.row_count ? taps.count : 0;
    int64_t lane = 0;
    if (side == 3) {
      for (; lane < strip.lanes; lane += kLanesOf<Lane>) pool_lanes<Accumulator, 3, 1>(strip, taps, lane, to);
    } else if (side == 2) {
      for (; lane < strip.lanes; lane += kLanesOf<Lane>) pool_lanes<Accumulator, 2, 1>(strip, taps, lane, to);
    }
    for (; lane + 3 * kLanesOf<Lane> < strip.lanes; lane += 4 * kLanesOf<Lane>) {
      pool_lanes<Accumulator, 0, 4>(strip, taps, lane, to);
    }
    for (; lane < strip.lanes; lane += kLanesOf<Lane>) pool_lanes<Accumulator, 0, 1>(strip, taps, lane, to);
  }
}

/// Channels last; the units are output pixels.
class Pool : public RangeKernel {
 protected:
  /// A pixel is `lanes` of what the kernel works on.
  Pool(const ls_problem& problem, int64_t lanes)
      : RangeKernel(problem, std::array{"max pool", "average pool", "sum pool"}[problem.layers->as.pool.kind]),
        window_(problem.layers->as.pool.window),
        sizes_(spatial_sizes(input_of(problem))),
        lanes_(lanes),
        strip_pixels_(std::max<int64_t>(4 * kBlock / lanes, 1)) {
    const std::array<int64_t, 3> output_sizes = spatial_sizes(output_of(problem));
    for (int axis = 0; axis < 3; ++axis)
      taps_[axis] = taps_along(problem.layers->as.pool, axis, sizes_[axis], output_sizes[axis]);
    rows_ = Scratch<const void*>(thread_scratch_bytes, most_taps(0) * most_taps(1));
    const int64_t loads = round_up(lanes, kLanes) * most_taps(0) * most_taps(1) * most_taps(2);
    share_units(kit::row_count(output_of(problem)), std::max(lanes, loads / 4));
  }

  int64_t lanes() const { return lanes_; }
  int64_t most_taps(int axis) const { return std::min<int64_t>(window_.kernel[axis], sizes_[axis]); }
  int64_t strip_lanes() const { return strip_pixels_ * lanes_; }
  /// Of the input that a strip reads from one row.
  int64_t most_row_lanes() const { return std::min(sizes_[2], reach_of(strip_pixels_)) * lanes_; }
  bool has_empty_window() const {
    return std::ranges::any_of(taps_, [](const std::vector<Taps>& axis) {
      return std::ranges::any_of(axis, [](const Taps& taps) { return taps.count == 0; });
    });
  }

 private:
  /// The lanes of `count` input pixels, as the strip's row number `row`.
  virtual const void* input_row(const ls_buffers& buffers, int64_t row, int64_t pixel, int64_t count) const = 0;
  /// `divisor` is that of the outer axes.
  virtual void finish(const ls_buffers& buffers, const Strip& strip, int64_t pixel, int64_t divisor) const = 0;

  int64_t reach_of(int64_t pixels) const {
    return (pixels - 1) * window_.stride[2] + int64_t{window_.kernel[2] - 1} * window_.dilation[2] + 1;
  }

  void run_range(const ls_buffers& buffers, int64_t first, int64_t end) const final {
    const int64_t width = std::ssize(taps_[2]);
    const void** rows = rows_.in(buffers.thread_scratch);
    for_each_row_part(first, end, width, strip_pixels_, [&](int64_t row, int64_t column, int64_t count) {
      const int64_t plane = row / std::ssize(taps_[1]);
      const int64_t image = plane / std::ssize(taps_[0]);
      const Taps& depth = taps_[0][plane % std::ssize(taps_[0])];
      const Taps& height = taps_[1][row % std::ssize(taps_[1])];
      const int64_t start = column * window_.stride[2] - window_.pad_begin[2];
      const int64_t left = std::clamp<int64_t>(start, 0, sizes_[2]);
      const int64_t right = std::clamp<int64_t>(start + reach_of(count), 0, sizes_[2]);
      int64_t used = 0;
      for (int64_t z = 0; z < depth.count; ++z) {
        const int64_t top = (image * sizes_[0] + depth.first + z * window_.dilation[0]) * sizes_[1] + height.first;
        for (int64_t y = 0; y < height.count; ++y, ++used) {
          rows[used] = input_row(buffers, used, (top + y * window_.dilation[1]) * sizes_[2] + left, right - left);
        }
      }
      finish(buffers, {rows, used, left, &taps_[2][column], count, lanes_, window_.dilation[2]}, row * width + column,
             depth.divisor * height.divisor);
    });
  }

  ls_window window_;
  std::array<int64_t, 3> sizes_;
  std::array<std::vector<Taps>, 3> taps_;
  int64_t lanes_;
  int64_t strip_pixels_;
  Scratch<const void*> rows_;
};

ls_axes spatial_axes_of(const ls_problem& problem) { return {2, input_of(problem).rank - 1}; }

/// Any kind and formats, on floats.
class FloatPool : public Pool {
 public:
  explicit FloatPool(const ls_problem& problem)
      : Pool(problem, input_of(problem).shape[1]),
        kind_(problem.layers->as.pool.kind),
        terms_(input_of(problem), output_of(problem), spatial_axes_of(problem)),
        encoder_(output_of(problem)),
        decoded_(thread_scratch_bytes,
                 input_of(problem).format.element == LS_F32 ? 0 : most_taps(0) * most_taps(1) * most_row_lanes()),
        results_(thread_scratch_bytes, strip_lanes()),
        outgrows_floats_(terms_.outgrows_floats(most_taps(0) * most_taps(1) * most_taps(2))) {}

 private:
  const void* input_row(const ls_buffers& buffers, int64_t row, int64_t pixel, int64_t count) const override {
    float* spare =
        terms_.decoder().element() == LS_F32 ? nullptr : decoded_.in(buffers.thread_scratch) + row * most_row_lanes();
    return terms_.decoder().view(input(buffers), pixel * lanes(), count * lanes(), spare);
  }

  void finish(const ls_buffers& buffers, const Strip& strip, int64_t pixel, int64_t divisor) const override {
    const int64_t position = pixel * lanes();
    float* results = encoder_.target(output(buffers), position, results_.in(buffers.thread_scratch));
    if (kind_ == LS_POOL_MAX)
      pool_strip<Largest<float>>(strip, results);
    else if (outgrows_floats_)
      pool_strip<ExactSum>(strip, results);
    else
      pool_strip<Sum<float>>(strip, results);
    terms_.scale(results, position, strip.pixel_count * lanes());
    for (int64_t index = 0; kind_ == LS_POOL_AVERAGE && index < strip.pixel_count; ++index) {
      divide(results + index * lanes(), lanes(), std::max<int64_t>(divisor * strip.pixels[index].divisor, 1));
    }
    encoder_.encode(results, output(buffers), position, strip.pixel_count * lanes());
  }

  ls_pool_kind kind_;
  SumTerms terms_;
  Encoder encoder_;
  Scratch<float> decoded_;
  Scratch<float> results_;
  bool outgrows_floats_;
};

/// The largest code is the largest value, so only the results are decoded, and only if the format changes.
template <typename Lane>
class CodeMaxPool : public Pool {
 public:
  explicit CodeMaxPool(const ls_problem& problem)
      : Pool(problem, kit::row_bytes(input_of(problem)) / sizeof(Lane)),
        channels_(input_of(problem).shape[1]),
        keeps_codes_(same_format(input_of(problem).format, output_of(problem).format)),
        decoder_(input_of(problem)),
        encoder_(output_of(problem)),
        codes_(thread_scratch_bytes, strip_lanes()),
        block_(thread_scratch_bytes, kBlock) {}

  using Pool::has_empty_window;

 private:
  const void* input_row(const ls_buffers& buffers, int64_t /*row*/, int64_t pixel, int64_t /*count*/) const override {
    return static_cast<const Lane*>(input(buffers)) + pixel * lanes();
  }

  void finish(const ls_buffers& buffers, const Strip& strip, int64_t pixel, int64_t /*divisor*/) const override {
    Lane* codes =
        keeps_codes_ ? static_cast<Lane*>(output(buffers)) + pixel * lanes() : codes_.in(buffers.thread_scratch);
    pool_strip<Largest<Lane>>(strip, codes);
    if (keeps_codes_) return;
    for_each_block(0, strip.pixel_count * channels_, kBlock, [&](int64_t done, int64_t count) {
      const int64_t position = pixel * channels_ + done;
      float* values = encoder_.target(output(buffers), position, block_.in(buffers.thread_scratch));
      decoder_.decode(codes, done, count, values);
      encoder_.encode(values, output(buffers), position, count);
    });
  }

  int64_t channels_;
  bool keeps_codes_;
  Decoder decoder_;
  Encoder encoder_;
  Scratch<Lane> codes_;
  Scratch<float> block_;
};

template <typename Lane>
KernelPointer make_code_max_pool(const ls_problem& problem) {
  auto kernel = std::make_unique<CodeMaxPool<Lane>>(problem);
  // No code stands for the −∞ of a window that lies wholly in the padding.
  if (kernel->has_empty_window()) return std::make_unique<FloatPool>(problem);
  return kernel;
}

}  // namespace

KernelPointer prepare_pool(const ls_problem& problem) {
  const ls_format& format = input_of(problem).format;
  if (problem.layers->as.pool.kind == LS_POOL_MAX && (!kit::is_per_channel(format) || format.axis == 1)) {
    if (format.element == LS_U8) return make_code_max_pool<uint8_t>(problem);
    if (format.element == LS_I16) return make_code_max_pool<int16_t>(problem);
    if (format.element == LS_BF16 || format.element == LS_F16) return make_code_max_pool<uint16_t>(problem);
    if (format.element == LS_BIT) return make_code_max_pool<uint32_t>(problem);
  }
  return std::make_unique<FloatPool>(problem);
}

}  // namespace layerscope::cpu
