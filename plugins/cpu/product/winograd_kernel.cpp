#include "product/winograd_kernel.h"

#include <numeric>
#include <span>

#include "product/banded_kernel.h"
#include "product/finisher.h"
#include "product/panels.h"
#include "product/weight_bounds.h"
#include "product/weight_words.h"

namespace layerscope::cpu {
namespace {

constexpr int64_t kMostPoints = 36;
/// The pixels of a row that are finished together: whole tiles of any width.
constexpr int64_t kFinishedPixels = 12;
/// With weights in the cache, small bands keep the points there too. Otherwise each band has to pay for reading them.
constexpr int64_t kCachedWeightBytes = 640 << 10;
constexpr int64_t kSmallBandTiles = 28;
constexpr int64_t kLargeBandTiles = 56;

template <typename Operand>
void narrow_points(const float* points, int64_t count, uint32_t* words) {
  std::transform(points, points + count, reinterpret_cast<Operand*>(words),
                 [](float point) { return static_cast<Operand>(point); });
}

/// A band is a run of tiles. Each point of them is a matrix product of its own, over the input channels.
class Winograd final : public BandedKernel {
 public:
  Winograd(const Convolution& convolution, WinogradForm form)
      : height_(convolution.axes[1]),
        width_(convolution.axes[2]),
        input_slot_(convolution.input_slot),
        shape_(form.shape),
        points_(shape_.points()),
        operand_(operand_element(form.arithmetic)),
        channels_(convolution.inputs),
        pixel_bytes_(kit::row_bytes(convolution.input)),
        tiles_across_(divide_up(width_.outputs, shape_.width)),
        tiles_down_(divide_up(height_.outputs, shape_.height)),
        tiles_(form.tiles_of(convolution)),
        steps_(form.steps_of(convolution)),
        point_bytes_(round_up(steps_ * convolution.groups, kLanes) * 4),
        // The extra line keeps the tile's rows from competing for one set of the cache.
        tile_bytes_(points_ * point_bytes_ + LS_ALIGNMENT),
        panels_(cut_into_panels(convolution.outputs, convolution.groups, kPanelVectors)),
        padded_outputs_(round_up(convolution.outputs, kLanes)),
        words_(panel_start(panels_.back()) + panels_.back().padded_width() * points_ * steps_),
        initial_(points_ * padded_outputs_),
        bias_(convolution.outputs),
        zero_pixel_(pixel_bytes_),
        transform_input_(input_transform(shape_, convolution.input.format.element, operand_)),
        transform_output_(output_transform(shape_, convolution.is_integer())),
        finisher_(convolution, convolution.is_integer()) {
    pack(convolution);
    for (int vectors = 1; vectors <= kPanelVectors; ++vectors)
      tile_functions_[vectors] = tile_function(form.arithmetic, vectors);
    for (int32_t step = 0; step < steps_; ++step) step_offsets_.push_back(4 * step);
    name = "winograd " + std::to_string(shape_.height) + "×" + std::to_string(shape_.width) + " " +
           name_of(form.arithmetic);
    resident_bytes = words_.bytes();
    plan_bands(convolution.threads);
  }

 private:
  void plan_bands(int threads) {
    const bool cached = words_.bytes() <= kCachedWeightBytes;
    int64_t bands = divide_up(tiles_, cached ? kSmallBandTiles : kLargeBandTiles);
    Split split = threads > 1 ? Split::ByBands : Split::None;
    if (threads > 1 && bands < 2 * threads && !cached && std::ssize(panels_) % threads == 0) {
      split = Split::ByPanels;
    } else {
      bands = round_up(bands, threads);
    }
    band_tiles_ = round_up(divide_up(tiles_, bands), 2);
    for (int64_t tile = 0; tile < band_tiles_; ++tile) row_offsets_.push_back(static_cast<int32_t>(tile * tile_bytes_));
    sums_ = {thread_scratch_bytes, band_tiles_ * (points_ * kPanelWidth + kLanes)};
    rows_ = {thread_scratch_bytes, shape_.height * kFinishedPixels * kPanelWidth};
    divide_work(split, divide_up(tiles_, band_tiles_), std::ssize(panels_), band_tiles_ * tile_bytes_, threads);
  }

  void pack(const Convolution& convolution) {
    const bool integer = convolution.is_integer();
    const int64_t group_channels = channels_ / convolution.groups;
    const int64_t padded_channels = round_up(group_channels, 4 * kLanes);
    const int64_t per_word = 32 / kit::element_bits(operand_);
    const int64_t lane_pitch = points_ * steps_ + kLanes;
    Buffer<float> filter(padded_channels * convolution.taps());
    Buffer<float> points(points_ * padded_channels);
    Buffer<uint32_t> lanes(kLanes * lane_pitch);
    std::vector<int32_t> zeros(channels_);
    for (int64_t channel = 0; integer && channel < channels_; ++channel) {
      zeros[channel] = kit::zero_of(convolution.input.format, channel);
      kit::store_code(convolution.input.format, zero_pixel_.data(), channel, zeros[channel]);
    }

    for (const Panel& panel : panels_) {
      for (int64_t first = 0; first < panel.width; first += kLanes) {
        const int64_t count = std::min(kLanes, panel.width - first);
        for (int64_t lane = 0; lane < count; ++lane) {
          const int64_t output = panel.channel + first + lane;
          kit::unpack_row(convolution.product.weights, output, filter.data());
          transform_filter(shape_, integer, filter.data(), steps_ * per_word, points.data(), padded_channels);
          if (integer) {
            const int64_t bias =
                convolution.product.bias[output] -
                zero_point_sum(filter.data(), std::span(zeros).subspan(panel.group * group_channels, group_channels));
            bias_[output] = static_cast<int32_t>(bias * shape_.gain());
          }
          for (int64_t point = 0; point < points_; ++point) {
            pack_point(&points[point * padded_channels], point, output, &lanes[lane * lane_pitch + point * steps_]);
          }
        }
        interleave_rows(lanes.data(), lane_pitch, count, points_ * steps_, &words_[panel_start(panel) + first],
                        panel.padded_width());
      }
    }
  }

  int64_t zero_point_sum(const float* filter, std::span<const int32_t> zeros) const {
    const int64_t tap_count = int64_t{shape_.kernel} * shape_.kernel;
    int64_t sum = 0;
    for (size_t channel = 0; channel < zeros.size(); ++channel) {
      if (zeros[channel] == 0) continue;
      const float* taps = filter + channel * tap_count;
      sum += zeros[channel] * static_cast<int64_t>(std::accumulate(taps, taps + tap_count, 0.0F));
    }
    return sum;
  }

  void pack_point(const float* weights, int64_t point, int64_t output, uint32_t* words) {
    if (operand_ == LS_F32) return narrow_points<float>(weights, steps_, words);
    if (operand_ == LS_I16) return narrow_points<int16_t>(weights, 2 * steps_, words);
    narrow_points<int8_t>(weights, 4 * steps_, words);
    const auto* bytes = reinterpret_cast<const int8_t*>(words);
    initial_[point * padded_outputs_ + output] =
        -byte_point_shift(point) * std::accumulate(bytes, bytes + 4 * steps_, 0);
  }

  int64_t panel_start(const Panel& panel) const { return panel.vectors_before * kLanes * points_ * steps_; }
  int64_t tiles_in(int64_t band) const { return std::min(band_tiles_, tiles_ - band * band_tiles_); }

  struct TilePlace {
    int64_t image;
    int64_t row;  ///< of its first output
    int64_t column;
  };
  TilePlace place_of(int64_t tile) const {
    return {tile / tiles_across_ / tiles_down_, tile / tiles_across_ % tiles_down_ * shape_.height,
            tile % tiles_across_ * shape_.width};
  }

  void prepare_band(const ls_buffers& buffers, int64_t band, uint8_t* memory, int64_t part,
                    int64_t parts) const override {
    const auto* input = static_cast<const uint8_t*>(buffers.tensors[input_slot_]);
    std::array<const uint8_t*, kMostPoints> pixels{};
    for (int64_t tile = tiles_in(band) * part / parts; tile < tiles_in(band) * (part + 1) / parts; ++tile) {
      const TilePlace place = place_of(band * band_tiles_ + tile);
      auto* pixel = pixels.begin();
      for (int64_t y = height_.origin + place.row; y < height_.origin + place.row + shape_.point_rows(); ++y) {
        const int64_t line = (place.image * height_.input + y) * width_.input;
        const int64_t readable = y >= 0 && y < height_.input ? width_.input : 0;
        for (int64_t x = width_.origin + place.column; x < width_.origin + place.column + shape_.point_columns(); ++x) {
          *pixel++ = x >= 0 && x < readable ? input + (line + x) * pixel_bytes_ : zero_pixel_.data();
        }
      }
      transform_input_(pixels.data(), channels_, memory + tile * tile_bytes_, point_bytes_);
    }
  }

  void compute(const ls_buffers& buffers, int64_t band, int64_t panel_index, uint8_t* memory) const override {
    const Panel& panel = panels_[panel_index];
    const int64_t width = panel.padded_width();
    const int64_t tiles = tiles_in(band);
    const int64_t tile_pitch = points_ * width + kLanes;
    uint32_t* sums = sums_.in(buffers.thread_scratch);
    const int64_t pace = prefetch_pace(steps_ * width * 4, steps_, tiles, panel.vectors);
    for (int64_t point = 0; point < points_; ++point) {
      const uint32_t* weights = &words_[panel_start(panel) + point * steps_ * width];
      tile_functions_[panel.vectors]({memory + point * point_bytes_ + panel.group * steps_ * 4, row_offsets_.data(),
                                      tiles, step_offsets_.data(), steps_, weights,
                                      &initial_[point * padded_outputs_ + panel.channel], sums + point * width,
                                      tile_pitch, weights + steps_ * width, pace});
    }

    uint32_t* rows = rows_.in(buffers.thread_scratch);
    const int64_t row_pitch = kFinishedPixels * width;
    for (int64_t tile = 0; tile < tiles;) {
      const TilePlace place = place_of(band * band_tiles_ + tile);
      const int64_t pixels = std::min({kFinishedPixels, (tiles - tile) * shape_.width, width_.outputs - place.column});
      for (int64_t column = 0; column < pixels; column += shape_.width, ++tile) {
        transform_output_(sums + tile * tile_pitch, width, &bias_[panel.channel], rows + column * width, row_pitch);
      }
      for (int64_t row = 0; row < std::min<int64_t>(shape_.height, height_.outputs - place.row); ++row) {
        const int64_t first = (place.image * height_.outputs + place.row + row) * width_.outputs + place.column;
        finisher_.finish({rows + row * row_pitch, width, pixels, panel.channel, panel.width, first}, buffers);
      }
    }
  }

  WindowAxis height_;
  WindowAxis width_;
  int input_slot_;
  TileShape shape_;
  int64_t points_;
  ls_element operand_;
  int64_t channels_;
  int64_t pixel_bytes_;
  int64_t tiles_across_;
  int64_t tiles_down_;
  int64_t tiles_;
  int64_t steps_;
  int64_t point_bytes_;
  int64_t tile_bytes_;
  int64_t band_tiles_ = 0;
  std::vector<Panel> panels_;
  int64_t padded_outputs_;
  WeightWords words_;  ///< [panel][point][step][channel]
  Buffer<int32_t> initial_;
  Buffer<int32_t> bias_;
  Buffer<uint8_t> zero_pixel_;
  std::vector<int32_t> row_offsets_;
  std::vector<int32_t> step_offsets_;
  std::array<TileFunction, kPanelVectors + 1> tile_functions_{};
  InputTransform transform_input_;
  OutputTransform transform_output_;
  Finisher finisher_;
  Scratch<uint32_t> sums_;
  Scratch<uint32_t> rows_;
};

}  // namespace

KernelPointer make_winograd(const Convolution& convolution, WinogradForm form) {
  return std::make_unique<Winograd>(convolution, form);
}

}  // namespace layerscope::cpu
