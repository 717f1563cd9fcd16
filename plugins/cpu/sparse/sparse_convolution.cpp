#include "product/banded_kernel.h"
#include "product/direct.h"
#include "sparse/sparse_kernels.h"
#include "sparse/sparse_sums.h"
#include "sparse/sparse_weights.h"

namespace layerscope::cpu {
namespace {

/// Each band reads all the weights, so large ones get larger bands. These are the inputs of a band, zeros included.
constexpr int64_t kBandBytesOfLightLayers = 256 << 10;
constexpr int64_t kBandBytesOfHeavyLayers = 1024 << 10;
constexpr int64_t kMostSparseBandRows = 216;
/// How far ahead of the tile its output and residual are fetched.
constexpr int64_t kFetchedRowsAhead = 6;

/// A band is a run of output pixels. Its lists are made once, block by block, and then meet each panel of the weights.
class SparseConvolution final : public BandedKernel {
 public:
  SparseConvolution(const Convolution& convolution, Arithmetic arithmetic)
      : height_(convolution.axes[1]),
        width_(convolution.axes[2]),
        input_slot_(convolution.input_slot),
        pixels_(convolution.pixels()),
        outputs_(convolution.outputs),
        pixel_bytes_(kit::row_bytes(convolution.input)),
        operand_(operand_element(arithmetic)),
        group_rows_(rows_per_list(operands_per_word(arithmetic))),
        lister_(lister_for(convolution.input.format.element, operand_, group_rows_)),
        multiply_(sparse_tiles(arithmetic).panel),
        weights_(convolution, operand_, kSparseWidth, sparse_block_rows(operand_), lister_.channels_at_once),
        finisher_(convolution, convolution.is_integer()),
        ends_in_registers_(finisher_.has_float_ending() && arithmetic == Arithmetic::Float),
        panel_output_bytes_(kSparseWidth * kit::element_bits(convolution.output.format.element) / 8),
        zero_pixel_(pixel_bytes_) {
    const Split split = split_for(convolution, arithmetic);
    band_rows_ = round_up(divide_up(pixels_, bands_for(convolution, split)), group_rows_);
    band_input_bytes_ = height_.kernel < height_.stride ? 0 : kit::byte_size(convolution.input) * band_rows_ / pixels_;
    layout_ = {band_rows_ / group_rows_, group_rows_, sparse_block_rows(operand_), operand_};
    sources_ = {thread_scratch_bytes, convolution.taps() * band_rows_ + kListedRowsAhead};
    sums_ = {thread_scratch_bytes, band_rows_ * kSparseWidth};
    last_sums_ = {thread_scratch_bytes, kFinishedRows * kSparseWidth};
    spare_ = {thread_scratch_bytes, kFinishedRows * kPanelWidth};
    resident_bytes = weights_.bytes();
    divide_work(split, divide_up(pixels_, band_rows_), weights_.strips(),
                std::ssize(weights_.blocks()) * layout_.bytes(), convolution.threads);
  }

 private:
  Split split_for(const Convolution& convolution, Arithmetic arithmetic) const {
    if (convolution.threads == 1 || direct_cycles(convolution, arithmetic) < 2 * kCyclesWorthSharing)
      return Split::None;
    // Lists that cross between the threads' caches cost more than reading as many weights twice.
    const bool few_rows = pixels_ < kFinishedRows * convolution.threads || pixels_ * 4 < outputs_;
    return few_rows && weights_.strips() >= convolution.threads ? Split::ByPanels : Split::ByBands;
  }

  int64_t bands_for(const Convolution& convolution, Split split) const {
    const int64_t row_bytes = convolution.product.weights.columns * kit::element_bits(operand_) / 8;
    const int64_t band_bytes = weights_.bytes() > kCachedBytes ? kBandBytesOfHeavyLayers : kBandBytesOfLightLayers;
    const int64_t bands =
        divide_up(pixels_, std::clamp(band_bytes / row_bytes, 2 * kFinishedRows + 2, kMostSparseBandRows));
    return split == Split::ByBands ? round_up(bands, convolution.threads) : bands;
  }

  int64_t rows_in(int64_t band) const { return std::min(band_rows_, pixels_ - band * band_rows_); }

  /// Points each row of the band at its input under each tap. Padding and spare rows get zeros.
  void find_sources(const uint8_t* input, int64_t band, const uint8_t** sources) const {
    const int64_t rows = rows_in(band);
    for (int64_t row = 0; row < rows;) {
      const int64_t pixel = band * band_rows_ + row;
      const int64_t line = pixel / width_.outputs;
      const int64_t count = std::min(rows - row, width_.outputs - pixel % width_.outputs);
      const int64_t top = height_.origin + line % height_.outputs * height_.stride;
      const int64_t left = width_.origin + pixel % width_.outputs * width_.stride;
      const uint8_t** to = sources + row;
      for (const WindowAxis::Tap& down : height_.taps) {
        const int64_t y = top + down.offset;
        const int64_t readable = y >= 0 && y < height_.input ? width_.input : 0;
        const int64_t start = (line / height_.outputs * height_.input + y) * width_.input;
        for (const WindowAxis::Tap& across : width_.taps) {
          for (int64_t index = 0, x = left + across.offset; index < count; ++index, x += width_.stride) {
            to[index] = x >= 0 && x < readable ? input + (start + x) * pixel_bytes_ : zero_pixel_.data();
          }
          to += band_rows_;
        }
      }
      row += count;
    }
    const int64_t taps = height_.kernel * width_.kernel;
    for (int64_t tap = 0; tap < taps; ++tap) {
      std::fill_n(sources + tap * band_rows_ + rows, band_rows_ - rows, zero_pixel_.data());
    }
    std::fill_n(sources + taps * band_rows_, kListedRowsAhead, zero_pixel_.data());
  }

  void prepare_band(const ls_buffers& buffers, int64_t band, uint8_t* memory, int64_t part,
                    int64_t parts) const override {
    const uint8_t** sources = sources_.in(buffers.thread_scratch);
    find_sources(static_cast<const uint8_t*>(buffers.tensors[input_slot_]), band, sources);
    const int64_t blocks = std::ssize(weights_.blocks());
    for (int64_t block = blocks * part / parts; block < blocks * (part + 1) / parts; ++block) {
      lister_.list({sources, band_rows_, divide_up(rows_in(band), group_rows_), weights_.blocks()[block].pieces,
                    layout_.in(memory + block * layout_.bytes())});
    }
  }

  void compute(const ls_buffers& buffers, int64_t band, int64_t panel, uint8_t* memory) const override {
    const int64_t rows = rows_in(band);
    SparseJob job{.groups = divide_up(rows, group_rows_),
                  .earlier_sums = weights_.initial(panel * kSparseWidth),
                  .sums = sums_.in(buffers.thread_scratch),
                  .sums_pitch = kSparseWidth};
    for (const SparseWeights::Block& block : weights_.blocks()) {
      job.lists = layout_.in(memory);
      job.weights = weights_.at(panel, block);
      choose_prefetch(buffers, band, block, job);
      if (&block == &weights_.blocks().back()) break;
      multiply_(job);
      job.earlier_sums = job.sums;
      job.earlier_pitch = kSparseWidth;
      memory += layout_.bytes();
    }
    const int64_t channel = panel * kSparseWidth;
    multiply_and_finish(buffers, job,
                        {last_sums_.in(buffers.thread_scratch), kSparseWidth, rows, channel,
                         std::min(kSparseWidth, outputs_ - channel), band * band_rows_});
  }

  /// The next block of weights or, where they are still cached, this block's share of the next band's input.
  void choose_prefetch(const ls_buffers& buffers, int64_t band, const SparseWeights::Block& block,
                       SparseJob& job) const {
    int64_t bytes = block.rows * weights_.row_bytes();
    job.prefetch = job.weights + bytes;
    if (band > 0 && weights_.bytes() <= kCachedBytes) {
      job.prefetch = static_cast<const uint8_t*>(buffers.tensors[input_slot_]) + (band + 1) * band_input_bytes_ +
                     (job.weights - weights_.at(0, weights_.blocks()[0])) * band_input_bytes_ / weights_.bytes();
      bytes = bytes * band_input_bytes_ / weights_.bytes();
    }
    job.prefetch_lines = divide_up(bytes, LS_ALIGNMENT * job.groups);
  }

  void multiply_and_finish(const ls_buffers& buffers, SparseJob job, SumBlock block) const {
    for (int64_t left = block.pixels; left > 0; left -= block.pixels, block.first_pixel += block.pixels) {
      block.pixels = std::min(left, kFinishedRows);
      job.groups = divide_up(block.pixels, group_rows_);
      job.later = finisher_.target_of({.channel = block.channel, .first_pixel = block.first_pixel + kFetchedRowsAhead},
                                      buffers);
      job.later_bytes = panel_output_bytes_;
      if (ends_in_registers_ && block.width == kSparseWidth) {
        const Finisher::FloatTarget target = finisher_.float_target(block, buffers);
        job.sums = reinterpret_cast<uint32_t*>(target.results);
        job.sums_pitch = target.pitch;
        job.ending = &target.ending;
        job.ended_rows = block.pixels;
        multiply_(job);
      } else {
        job.sums = block.sums;
        multiply_(job);
        finish_sparse_sums(finisher_, block, spare_.in(buffers.thread_scratch), buffers);
      }
      job.first_group += job.groups;
      job.earlier_sums += block.pixels * job.earlier_pitch;
      job.prefetch += job.groups * job.prefetch_lines * LS_ALIGNMENT;
    }
  }

  WindowAxis height_;
  WindowAxis width_;
  int input_slot_;
  int64_t pixels_;
  int64_t outputs_;
  int64_t pixel_bytes_;
  ls_element operand_;
  int group_rows_;
  int64_t band_rows_ = 0;
  int64_t band_input_bytes_ = 0;  ///< 0 where a stride skips most of them
  Lister lister_;
  void (*multiply_)(const SparseJob& job);
  SparseWeights weights_;
  Finisher finisher_;
  bool ends_in_registers_;
  int64_t panel_output_bytes_;  ///< of one pixel
  Buffer<uint8_t> zero_pixel_;
  ListLayout layout_;
  Scratch<const uint8_t*> sources_;
  Scratch<uint32_t> sums_;
  Scratch<uint32_t> last_sums_;
  Scratch<uint32_t> spare_;
};

/// Sources are found line by line, so a layer that lies along its height is turned.
Convolution in_long_lines(Convolution convolution) {
  convolution = flattened(convolution);
  if (convolution.axes[2].is_pointwise() && convolution.axes[2].input == 1)
    std::swap(convolution.axes[1], convolution.axes[2]);
  return convolution;
}

}  // namespace

KernelPointer make_sparse_convolution(const Convolution& convolution, Arithmetic arithmetic) {
  return std::make_unique<SparseConvolution>(in_long_lines(convolution), arithmetic);
}

}  // namespace layerscope::cpu
