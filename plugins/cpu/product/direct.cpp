#include "product/direct.h"

#include <optional>

#include "product/banded_kernel.h"
#include "product/cycle_model.h"
#include "product/finisher.h"
#include "product/finishing_tiles.h"
#include "product/sign_borders.h"
#include "product/stager.h"

namespace layerscope::cpu {
namespace {

/// A band's input stays in the second-level cache beside a panel of weights.
constexpr int64_t kBandBytes = 256 << 10;
constexpr int64_t kBandOutputBytes = 256 << 10;
/// Rows that are multiplied and finished together: whole tiles of either height.
constexpr int64_t kRowsPerBlock = 24;
constexpr int64_t kBandsPerThread = 4;

class DirectConvolution final : public BandedKernel {
 public:
  DirectConvolution(const Convolution& convolution, const WeightBounds& bounds, Arithmetic arithmetic)
      : axes_(convolution.axes),
        input_slot_(convolution.input_slot),
        split_(split_for(convolution, arithmetic)),
        band_rows_(band_rows_for(convolution, arithmetic, split_)),
        bands_per_plane_(divide_up(axes_[1].outputs, band_rows_)),
        prefetches_output_(kit::byte_size(convolution.output) > kCachedBytes),
        stager_(convolution, operand_element(arithmetic), band_rows_),
        row_offsets_(stager_.row_offsets()),
        product_(convolution, bounds, arithmetic, stager_.operands()),
        finisher_(convolution, product_.has_integer_sums()),
        finishing_tiles_(needs_wide_sums(bounds) ? FinishingTiles() : finishing_tiles(convolution, arithmetic)),
        sums_(thread_scratch_bytes, kBlockRows * kPanelWidth) {
    if (arithmetic == Arithmetic::Signs && convolution.padding == LS_PAD_ZERO && stager_.bytes() > 0) {
      borders_.emplace(convolution);
    }
    name = std::string(convolution.dense ? "dense " : "conv ") + name_of(arithmetic) +
           (needs_wide_sums(bounds) ? " wide" : "");
    resident_bytes = product_.bytes();
    divide_work(split_, convolution.batch * axes_[0].outputs * bands_per_plane_, std::ssize(product_.panels()),
                stager_.bytes(), convolution.threads);
  }

 private:
  static int64_t panel_count(const Convolution& convolution) {
    return convolution.groups * divide_up(convolution.outputs / convolution.groups, kPanelWidth);
  }

  static Split split_for(const Convolution& convolution, Arithmetic arithmetic) {
    if (convolution.threads == 1 || direct_cycles(convolution, arithmetic) < kCyclesWorthSharing) return Split::None;
    // Whatever the threads both read crosses between their caches, so they share the smaller of input and weights.
    const bool heavy_weights = weight_bytes(convolution, arithmetic) > 2 * kit::byte_size(convolution.input);
    const bool few_rows = convolution.pixels() < kRowsPerBlock * convolution.threads ||
                          convolution.pixels() / convolution.axes[2].outputs < convolution.threads;
    return few_rows || (heavy_weights && panel_count(convolution) >= convolution.threads) ? Split::ByPanels
                                                                                          : Split::ByBands;
  }

  static int64_t band_rows_for(const Convolution& convolution, Arithmetic arithmetic, Split split) {
    const auto& [depth, height, width] = convolution.axes;
    const int64_t line_bytes =
        divide_up(width.extent(width.outputs) * convolution.inputs * kit::element_bits(operand_element(arithmetic)), 8);
    const int64_t row_bytes = line_bytes * height.stride * depth.kernel;
    // Each band reads all the weights, so large ones get larger bands.
    const int64_t weights = weight_bytes(convolution, arithmetic);
    int64_t bands = divide_up(height.outputs * row_bytes, weights > kCachedBytes ? 2 * kBandBytes : kBandBytes);
    if (weights < kBandBytes) {
      const int64_t output_bytes = height.outputs * width.outputs * kit::row_bytes(convolution.output);
      bands = std::max(bands, divide_up(output_bytes, kBandOutputBytes));
    }
    const int64_t planes = convolution.batch * depth.outputs;
    const int64_t threads = convolution.threads;
    if (split == Split::ByBands) {
      const int64_t each =
          std::clamp<int64_t>(convolution.pixels() / threads / (4 * kRowsPerBlock), 1, kBandsPerThread);
      bands = std::max(bands, divide_up(threads * each, planes));
      if (planes < threads) bands = round_up(bands, threads);
    } else if (split == Split::ByPanels && panel_count(convolution) % threads != 0 &&
               convolution.pixels() >= 2 * kRowsPerBlock) {
      bands = round_up(bands, threads);
    }
    const int64_t rows = divide_up(height.outputs, bands);
    const int64_t granule = rows >= 8 * kRowsPerBlock ? kRowsPerBlock : (rows > kRowsPerBlock ? 2 : 1);
    return std::min(height.outputs, width.outputs == 1 ? round_up(rows, granule) : rows);
  }

  Band band_at(int64_t index) const {
    const int64_t plane = index / bands_per_plane_;
    const int64_t first_row = index % bands_per_plane_ * band_rows_;
    return {plane / axes_[0].outputs, plane % axes_[0].outputs, first_row,
            std::min(band_rows_, axes_[1].outputs - first_row)};
  }

  /// The output tensor's pixel for one that counts from the band's start.
  int64_t output_pixel(const Band& band, int64_t pixel) const {
    const auto& [depth, height, width] = axes_;
    const auto place = [](const WindowAxis& axis, int64_t output) {
      return axis.first_position + output * axis.position_step;
    };
    const int64_t plane = band.image * depth.positions + place(depth, band.plane);
    const int64_t line = plane * height.positions + place(height, band.first_row + pixel / width.outputs);
    return line * width.positions + place(width, pixel % width.outputs);
  }

  void prepare_band(const ls_buffers& buffers, int64_t band, uint8_t* memory, int64_t part,
                    int64_t parts) const override {
    stager_.stage(band_at(band), buffers.tensors[input_slot_], memory, part, parts);
  }

  void compute(const ls_buffers& buffers, int64_t band_index, int64_t panel_index, uint8_t* memory) const override {
    const auto& [depth, height, width] = axes_;
    const Band band = band_at(band_index);
    const Panel& panel = product_.panels()[panel_index];
    const uint8_t* input = stager_.start(band, buffers.tensors[input_slot_], memory);
    const int64_t pixels = band.rows * width.outputs;
    // The outputs of a transposed convolution's part are evenly spaced only within a line.
    const bool one_column = width.positions == 1;
    const int64_t run = one_column || (height.position_step == 1 && width.position_step == 1) ? pixels : width.outputs;
    SumBlock block{sums_.in(buffers.thread_scratch),
                   panel.padded_width(),
                   0,
                   panel.channel,
                   panel.width,
                   0,
                   one_column ? height.position_step : width.position_step};
    PackedProduct::Lookahead lookahead = product_.lookahead(panel, pixels);
    const int64_t block_rows = round_up(kRowsPerBlock, tile_rows(panel.vectors));
    const bool ends_in_registers = finisher_.has_float_ending() && product_.can_end(panel);

    for (int64_t first = 0; first < pixels;) {
      block.first_pixel = output_pixel(band, first);
      if (const auto finishing_tile = finishing_tiles_[panel.vectors]) {
        finishing_tile(product_.next_job(panel, input, &row_offsets_[first], run, nullptr, lookahead),
                       finisher_.epilogue(), panel, finisher_.target_of(block, buffers));
        first += run;
        continue;
      }
      for (const int64_t end = first + run; first < end; first += block.pixels) {
        block.pixels = end - first < block_rows + block_rows / 2 ? end - first : block_rows;
        if (prefetches_output_) finisher_.prefetch(block, buffers);
        if (ends_in_registers) {
          const Finisher::FloatTarget target = finisher_.float_target(block, buffers);
          product_.multiply_and_end(panel, input, &row_offsets_[first], block.pixels, target.ending, target.results,
                                    target.pitch, lookahead);
        } else {
          product_.multiply(panel, input, &row_offsets_[first], block.pixels, block.sums, lookahead);
          if (borders_) borders_->correct(band, first, block.pixels, panel, block.sums);
          finisher_.finish(block, buffers);
        }
        block.first_pixel += block.pixels * block.pixel_step;
      }
    }
  }

  std::array<WindowAxis, 3> axes_;
  int input_slot_;
  Split split_;
  int64_t band_rows_;
  int64_t bands_per_plane_;
  bool prefetches_output_;
  Stager stager_;
  std::vector<int32_t> row_offsets_;
  PackedProduct product_;
  Finisher finisher_;
  FinishingTiles finishing_tiles_;
  std::optional<SignBorders> borders_;
  Scratch<uint32_t> sums_;
};

}  // namespace

KernelPointer make_direct(const Convolution& convolution, const WeightBounds& bounds, Arithmetic arithmetic) {
  return std::make_unique<DirectConvolution>(flattened(convolution), bounds, arithmetic);
}

bool fits_direct(const Convolution& convolution) {
  const auto& [depth, height, width] = convolution.axes;
  double elements = static_cast<double>(round_up(convolution.inputs, 32)) * static_cast<double>(depth.kernel);
  elements *= static_cast<double>(height.extent(2)) * static_cast<double>(width.extent(width.outputs));
  return elements * sizeof(float) < INT32_MAX / 2;
}

double direct_cycles(const Convolution& convolution, Arithmetic arithmetic) {
  constexpr double kEpilogueCycles = 3;
  const auto steps = static_cast<double>(divide_up(convolution.product.weights.columns, operands_per_word(arithmetic)));
  const int64_t vectors = convolution.groups * divide_up(convolution.outputs / convolution.groups, kLanes);
  // Two products issue each cycle, but a single row waits for its weights to arrive.
  return static_cast<double>(vectors) *
         (static_cast<double>(convolution.pixels()) * (steps / 2 + kEpilogueCycles) + 2 * steps);
}

}  // namespace layerscope::cpu
