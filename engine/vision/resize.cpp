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

/// The halves of two neighbouring weights, repeated across a vector.
struct WeightPair {
  cv::v_int16x8 high;
  cv::v_int16x8 low;
};

struct PairedTaps {
  int first = 0;  ///< counted from AxisFilter::first
  std::vector<WeightPair> pairs;
};

/// An odd number of taps is padded with a zero weight, so one pixel past the `used` ones may be read.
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
    PairedTaps& paired = filter.pixels.emplace_back(PairedTaps{taps.first - filter.first});
    paired.pairs.reserve(taps.weights.size() / 2 + 1);
    for (size_t tap = 0; tap < taps.weights.size(); tap += 2) {
      const int32_t even = taps.weights[tap];
      const int32_t odd = tap + 1 < taps.weights.size() ? taps.weights[tap + 1] : 0;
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

/// Rows with room for whole vectors at their ends, and one spare row.
class PaddedRows {
 public:
  PaddedRows(int width, int height) : stride_(Frame::kChannels * width + kRowPadding), bytes_(stride_ * (height + 1)) {}

  uint8_t* row(int y) { return bytes_.data() + y * stride_; }
  const uint8_t* row(int y) const { return bytes_.data() + y * stride_; }

 private:
  size_t stride_;
  std::vector<uint8_t> bytes_;
};

/// Filters two rows at once, which halves the loading of weights. A pixel's three channels are three lanes.
void filter_row_pair(const uint8_t* upper, const uint8_t* lower, const AxisFilter& filter, uint8_t* upper_target,
                     uint8_t* lower_target) {
  for (const PairedTaps& taps : filter.pixels) {
    FilterSums upper_sums;
    FilterSums lower_sums;
    size_t at = size_t{Frame::kChannels} * taps.first;
    for (const WeightPair& weights : taps.pairs) {
      upper_sums.add(alternate(upper + at, upper + at + Frame::kChannels)[0], weights);
      lower_sums.add(alternate(lower + at, lower + at + Frame::kChannels)[0], weights);
      at += 2 * Frame::kChannels;
    }
    std::array<uint8_t, kVectorSamples> both{};
    store_samples(both.data(), upper_sums, lower_sums);
    std::memcpy(upper_target, both.data(), 4);
    std::memcpy(lower_target, both.data() + 4, 4);
    upper_target += Frame::kChannels;
    lower_target += Frame::kChannels;
  }
}

PaddedRows filter_horizontally(const Frame& frame, const AxisFilter& columns, const AxisFilter& rows) {
  PaddedRows source(columns.used, 2);
  PaddedRows result(static_cast<int>(columns.pixels.size()), rows.used);
  for (int y = 0; y < rows.used; y += 2) {
    for (int row = 0; row < std::min(2, rows.used - y); ++row) {
      std::copy_n(frame.pixel(columns.first, rows.first + y + row), Frame::kChannels * columns.used, source.row(row));
    }
    filter_row_pair(source.row(0), source.row(1), columns, result.row(y), result.row(y + 1));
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
