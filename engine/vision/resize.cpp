#include "engine/vision/resize.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <opencv2/core.hpp>
#include <opencv2/core/hal/intrin.hpp>

#include "engine/vision/internal/filter_taps.h"

// Both passes use the one multiplication that every processor has fast: 16-bit pairs summed into 32-bit lanes. So taps
// go two at a time, and each 22-bit weight is split into two halves whose sums are joined exactly at the end.
namespace layerscope {
namespace {

constexpr int kHalfBits = kTapFractionBits / 2;
constexpr int kVectorSamples = cv::v_int16x8::nlanes;
constexpr int kRowPadding = 2 * kVectorSamples;
/// The three channels of four rows fill three vectors of sums.
constexpr int kRowsAtOnce = 4;

/// The halves of two neighbouring weights, repeated across a vector.
struct WeightPair {
  cv::v_int16x8 high;
  cv::v_int16x8 low;
};

struct PairedTaps {
  int first = 0;  ///< even, counted from AxisFilter::first
  std::vector<WeightPair> pairs;
};

/// Taps are padded to whole pairs with zero weights, so one pixel past the `used` ones may be read.
struct AxisFilter {
  int first = 0;
  int used = 0;
  std::vector<PairedTaps> pixels;
};

cv::v_int16x8 repeated(int32_t even, int32_t odd) {
  return cv::v_reinterpret_as_s16(cv::v_setall_u32(static_cast<uint32_t>(odd) << 16 | static_cast<uint16_t>(even)));
}

AxisFilter pair_up(const std::vector<Taps>& all_taps) {
  constexpr int32_t kLowMask = (1 << kHalfBits) - 1;
  AxisFilter filter{.first = all_taps.front().first};
  filter.used = all_taps.back().first + static_cast<int>(all_taps.back().weights.size()) - filter.first;
  for (const Taps& taps : all_taps) {
    const int skipped = (taps.first - filter.first) % 2;
    const int count = static_cast<int>(taps.weights.size());
    PairedTaps& paired = filter.pixels.emplace_back(PairedTaps{taps.first - filter.first - skipped});
    paired.pairs.reserve(count / 2 + 1);
    for (int tap = -skipped; tap < count; tap += 2) {
      const int32_t even = tap >= 0 ? taps.weights[tap] : 0;
      const int32_t odd = tap + 1 < count ? taps.weights[tap + 1] : 0;
      paired.pairs.push_back(
          {repeated(even >> kHalfBits, odd >> kHalfBits), repeated(even & kLowMask, odd & kLowMask)});
    }
  }
  return filter;
}

/// Four weighted sums.
class FilterSums {
 public:
  void add(const cv::v_int16x8& sample_pairs, const WeightPair& weights) {
    high_ += cv::v_dotprod(sample_pairs, weights.high);
    low_ += cv::v_dotprod(sample_pairs, weights.low);
  }

  cv::v_int32x4 rounded() const { return ((high_ << kHalfBits) + low_) >> kTapFractionBits; }

 private:
  cv::v_int32x4 high_ = cv::v_setzero_s32();
  cv::v_int32x4 low_ = cv::v_setall_s32(1 << (kTapFractionBits - 1));
};

/// Eight bytes of each, alternating, as two vectors.
std::array<cv::v_int16x8, 2> alternate(const uint8_t* even, const uint8_t* odd) {
  cv::v_uint8x16 zipped;
  cv::v_uint8x16 unused;
  cv::v_zip(cv::v_load_low(even), cv::v_load_low(odd), zipped, unused);
  return {cv::v_reinterpret_as_s16(cv::v_expand_low(zipped)), cv::v_reinterpret_as_s16(cv::v_expand_high(zipped))};
}

/// Eight bytes, clamped to 0…255.
void store_samples(uint8_t* target, const FilterSums& first, const FilterSums& second) {
  cv::v_pack_u_store(target, cv::v_pack(first.rounded(), second.rounded()));
}

/// Rows with room for whole vectors at their ends, and spare rows for a last group.
class PaddedRows {
 public:
  PaddedRows(int width, int height)
      : stride_(Frame::kChannels * width + kRowPadding), bytes_(stride_ * (height + kRowsAtOnce)) {}

  uint8_t* row(int y) { return bytes_.data() + y * stride_; }
  const uint8_t* row(int y) const { return bytes_.data() + y * stride_; }

 private:
  size_t stride_;
  std::vector<uint8_t> bytes_;
};

/// For each pair of pixels, the samples of kRowsAtOnce rows, so that filtering them takes no shuffle.
class PairedRows {
 public:
  explicit PairedRows(int width) : pairs_((width + 1) / 2), samples_((pairs_ + 1) * kPairSamples) {}

  /// Reads up to kRowPadding bytes past each row.
  void fill(const std::array<const uint8_t*, kRowsAtOnce> from) {
    int16_t* to = samples_.data();
    for (size_t at = 0, end = pairs_ * kPairBytes; at < end; at += kPairBytes) {
      // Each store has a fourth lane, which the next one overwrites.
#pragma GCC unroll 4
      for (int row = 0; row < kRowsAtOnce; ++row, to += kPairBytes) {
        cv::v_store(to, alternate(from[row] + at, from[row] + at + Frame::kChannels)[0]);
      }
    }
  }

  void filter(const AxisFilter& columns, PaddedRows& target, int first_row) const {
    const std::array<uint8_t*, kRowsAtOnce> to{target.row(first_row), target.row(first_row + 1),
                                               target.row(first_row + 2), target.row(first_row + 3)};
    size_t at = 0;
    for (const PairedTaps& taps : columns.pixels) {
      FilterSums front;
      FilterSums middle;
      FilterSums back;
      const int16_t* samples = &samples_[taps.first / 2 * kPairSamples];
#pragma GCC unroll 2
      for (const WeightPair& weights : taps.pairs) {
        front.add(cv::v_load(samples), weights);
        middle.add(cv::v_load(samples + kVectorSamples), weights);
        back.add(cv::v_load(samples + 2 * kVectorSamples), weights);
        samples += kPairSamples;
      }
      std::array<uint8_t, 2 * kVectorSamples> pixels{};
      cv::v_store(pixels.data(), cv::v_pack_u(cv::v_pack(front.rounded(), middle.rounded()),
                                              cv::v_pack(back.rounded(), back.rounded())));
#pragma GCC unroll 4
      for (int row = 0; row < kRowsAtOnce; ++row) std::memcpy(to[row] + at, &pixels[row * Frame::kChannels], 4);
      at += Frame::kChannels;
    }
  }

 private:
  static constexpr size_t kPairBytes = 2 * Frame::kChannels;
  static constexpr size_t kPairSamples = kPairBytes * kRowsAtOnce;

  size_t pairs_;
  std::vector<int16_t> samples_;
};

PaddedRows filter_horizontally(const Frame& frame, const AxisFilter& columns, const AxisFilter& rows) {
  const int64_t row_bytes = int64_t{Frame::kChannels} * columns.used;
  PaddedRows copies(columns.used, kRowsAtOnce);
  PairedRows paired(columns.used);
  PaddedRows result(static_cast<int>(columns.pixels.size()), rows.used);
  for (int y = 0; y < rows.used; y += kRowsAtOnce) {
    std::array<const uint8_t*, kRowsAtOnce> source{};
    for (int row = 0; row < kRowsAtOnce; ++row) {
      source[row] = frame.pixel(columns.first, rows.first + std::min(y + row, rows.used - 1));
      if (frame.rgb.data() + frame.rgb.size() - source[row] >= row_bytes + kRowPadding) continue;
      std::copy_n(source[row], row_bytes, copies.row(row));
      source[row] = copies.row(row);
    }
    paired.fill(source);
    paired.filter(columns, result, y);
  }
  return result;
}

Frame filter_vertically(const PaddedRows& source, int width, const AxisFilter& rows) {
  Frame result = Frame::blank(width, static_cast<int>(rows.pixels.size()));
  PaddedRows line(width, 1);
  for (int y = 0; y < result.height; ++y) {
    for (size_t x = 0; x < result.stride(); x += kVectorSamples) {
      FilterSums left;
      FilterSums right;
      int row = rows.pixels[y].first;
      for (const WeightPair& weights : rows.pixels[y].pairs) {
        const auto samples = alternate(source.row(row) + x, source.row(row + 1) + x);
        left.add(samples[0], weights);
        right.add(samples[1], weights);
        row += 2;
      }
      store_samples(line.row(0) + x, left, right);
    }
    std::copy_n(line.row(0), result.stride(), result.pixel(0, y));
  }
  return result;
}

}  // namespace

Frame resize(const Frame& frame, const AxisResize& horizontal, const AxisResize& vertical,
             Preprocessing::Filter filter) {
  const AxisFilter columns = pair_up(filter_taps(frame.width, horizontal, filter));
  const AxisFilter rows = pair_up(filter_taps(frame.height, vertical, filter));
  Frame result = filter_vertically(filter_horizontally(frame, columns, rows), horizontal.kept, rows);
  result.captured = frame.captured;
  return result;
}

}  // namespace layerscope
