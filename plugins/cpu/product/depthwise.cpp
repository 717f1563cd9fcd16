#include "product/depthwise.h"

#include <bit>
#include <utility>

#include "product/direct.h"
#include "product/finisher.h"
#include "product/keep_loops.h"
#include "product/slice_source.h"

namespace layerscope::cpu {
namespace {

/// Sums are finished about this many pixels at a time.
constexpr int64_t kPixelsAtOnce = 56;
/// Bands of a fused block recompute the lines that they share, which only tall ones can afford.
constexpr int64_t kFewestBandRows = 14;
constexpr int64_t kBandInputBytes = 512 << 10;
constexpr int64_t kLargestRingPixels = 1 << 22;

int64_t dilation_of(const WindowAxis& axis) { return axis.kernel > 1 ? axis.taps[1].offset : 1; }

/// An item is a slice of channels over a band of rows, down which a ring of input lines moves.
class Depthwise final : public kit::Kernel {
 public:
  Depthwise(const Convolution& convolution, const Convolution* expansion, DepthwiseForm form)
      : height_(convolution.axes[1]),
        width_(convolution.axes[2]),
        channels_(convolution.outputs),
        slices_(divide_up(channels_, kSlice)),
        row_shift_(std::countr_zero(static_cast<unsigned>(form.rows_per_word()))),
        rows_per_finish_(std::max<int64_t>(kPixelsAtOnce / width_.outputs, 1)),
        line_pitch_(std::max(width_.extent(round_up(width_.outputs, kRunPixels)), width_.input - width_.origin) *
                    kSlice),
        filters_(convolution, form),
        skips_padded_lines_(filters_.pads_with_zero_words()),
        prefetches_output_(kit::byte_size(convolution.output) > kCachedBytes),
        finisher_(convolution, form.has_integer_sums()),
        has_float_ending_(finisher_.has_float_ending() && form.arithmetic == Arithmetic::Float),
        ring_(thread_scratch_bytes, (filters_.line_span() + 1) * line_pitch_),
        sums_(thread_scratch_bytes, (rows_per_finish_ * width_.outputs + kRunPixels) * kSlice),
        lines_(thread_scratch_bytes, height_.kernel) {
    for (int64_t line = 0; line < height_.input; ++line)
      ring_offsets_.push_back(line % filters_.line_span() * line_pitch_);
    for (int vectors = 1; vectors <= kSliceVectors; ++vectors) {
      row_functions_[vectors] = form.in_doubles ? sum_depthwise_row_in_doubles
                                                : depthwise_row_function(form.arithmetic, vectors, width_.kernel,
                                                                         width_.stride, dilation_of(width_));
    }
    const bool exact_floats = convolution.is_integer() && !form.has_integer_sums();
    name = std::string("depthwise ") + (exact_floats ? "exact " : "") +
           (form.in_doubles ? "fp64" : name_of(form.arithmetic));
    resident_bytes = filters_.bytes();
    source_ =
        expansion != nullptr ? make_slice_expander(*expansion, form, *this) : make_slice_reader(convolution, form);
    divide_work(convolution, expansion != nullptr ? *expansion : convolution);
  }

  void run(const ls_buffers& buffers, int phase, int64_t first_item, int64_t end_item) const override {
    if (phase == 0) {
      for (int64_t item = first_item; item < end_item; ++item) source_->prepare(buffers, item);
      return;
    }
    for (int64_t piece = first_item * pieces_per_item_; piece < end_item * pieces_per_item_; ++piece) {
      const int64_t band = piece / slices_;
      const int64_t slice = piece % slices_;
      if (piece == first_item * pieces_per_item_ || !skips_padded_lines_) {
        write_padding(ring_.in(buffers.thread_scratch), filters_.padding(slice));
      }
      run_piece(buffers, slice, band / bands_, band % bands_ * band_rows_);
    }
  }

 private:
  void divide_work(const Convolution& convolution, const Convolution& first_layer) {
    const int64_t threads = convolution.threads;
    const int64_t most_bands = std::max<int64_t>(1, height_.outputs * height_.stride / kFewestBandRows);
    // Every slice reads the band's input and writes between the others' outputs, so both should stay in the cache.
    const int64_t bytes = (kit::byte_size(first_layer.input) + kit::byte_size(convolution.output)) / convolution.batch;
    const int64_t wanted = round_up(divide_up(bytes, kBandInputBytes), threads);
    band_rows_ =
        divide_up(height_.outputs, std::min(wanted, most_bands >= threads ? most_bands / threads * threads : 1));
    bands_ = divide_up(height_.outputs, band_rows_);
    const int64_t pieces = convolution.batch * bands_ * slices_;
    const int64_t cycles = convolution.pixels() * slices_ * (convolution.taps() + 8);
    pieces_per_item_ = static_cast<double>(cycles) < kCyclesWorthSharing ? pieces : 1;
    phase_items = {source_->preparation_items(), pieces / pieces_per_item_};
  }

  /// The ring's last place is the line of padding that stands above and below the input.
  void write_padding(uint32_t* ring, const uint32_t* padding) const {
    const int64_t left = -width_.origin * kSlice;
    const int64_t right = left + width_.input * kSlice;
    const auto fill = [padding](uint32_t* from, int64_t count) {
      generate(from, count, [padding](int64_t index) { return load(padding + index % kSlice); });
    };
    for (int64_t place = 0; place < filters_.line_span(); ++place) {
      fill(ring + place * line_pitch_, left);
      fill(ring + place * line_pitch_ + right, line_pitch_ - right);
    }
    if (!skips_padded_lines_) fill(ring + filters_.line_span() * line_pitch_, line_pitch_);
  }

  /// The input rows of a piece, whose first row starts its first line of words.
  struct PieceInput {
    int64_t first_row;
    int64_t rows;
    int64_t next_line = 0;
    SliceLine line;
  };

  /// Fills the lines that an output row is the first to need, and points the job at all that it needs.
  void advance_to(const ls_buffers& buffers, int64_t row, PieceInput& input, DepthwiseRow& job) const {
    uint32_t* ring = ring_.in(buffers.thread_scratch);
    const uint32_t** lines = lines_.in(buffers.thread_scratch);
    const int64_t top = height_.origin + row * height_.stride - input.first_row;
    const int64_t rows_per_word = int64_t{1} << row_shift_;
    const int64_t first_line = top >> row_shift_;
    const int64_t end_line = (input.rows + rows_per_word - 1) >> row_shift_;
    const DepthwiseFilters::Phase& phase = filters_.phase(top & (rows_per_word - 1));
    input.next_line = std::max(input.next_line, first_line);
    for (; input.next_line < std::min(end_line, first_line + phase.lines.back() + 1); ++input.next_line) {
      input.line.first_row = input.first_row + input.next_line * rows_per_word;
      input.line.rows = std::min(rows_per_word, input.rows - input.next_line * rows_per_word);
      input.line.words = ring + ring_offsets_[input.next_line] - width_.origin * kSlice;
      source_->fill(buffers, input.line);
    }
    job.weights = filters_.weights(input.line.slice) + phase.first_word;
    job.line_count = 0;
    for (const int64_t offset : phase.lines) {
      const int64_t line = first_line + offset;
      if (line >= 0 && line < end_line) {
        lines[job.line_count++] = ring + ring_offsets_[line];
      } else if (!skips_padded_lines_) {
        lines[job.line_count++] = ring + filters_.line_span() * line_pitch_;
      } else if (line < 0) {
        job.weights += width_.kernel * kSlice;
      }
    }
  }

  void run_piece(const ls_buffers& buffers, int64_t slice, int64_t image, int64_t first_row) const {
    const int64_t channel = slice * kSlice;
    const int64_t width = std::min(kSlice, channels_ - channel);
    const int64_t vectors = divide_up(width, kLanes);
    const int64_t end_row = std::min(height_.outputs, first_row + band_rows_);
    const int64_t first_input = std::clamp<int64_t>(height_.origin + first_row * height_.stride, 0, height_.input);
    const int64_t end_input = std::clamp(height_.origin + height_.extent(end_row), first_input, height_.input);
    PieceInput input{first_input, end_input - first_input, 0, {slice, vectors, image, 0, 0, filters_.padding(slice)}};
    DepthwiseRow job{.lines = lines_.in(buffers.thread_scratch),
                     .initial = filters_.initial(slice),
                     .pixels = width_.outputs,
                     .vectors = vectors,
                     .taps = width_.kernel,
                     .stride = width_.stride,
                     .dilation = dilation_of(width_)};
    SumBlock block{sums_.in(buffers.thread_scratch),
                   vectors * kLanes,
                   0,
                   channel,
                   width,
                   (image * height_.outputs + first_row) * width_.outputs};

    for (int64_t row = first_row; row < end_row; ++row) {
      if (prefetches_output_) {
        finisher_.prefetch({nullptr, 0, width_.outputs, channel, width, block.first_pixel + block.pixels}, buffers);
      }
      advance_to(buffers, row, input, job);
      if (has_float_ending_ && width % kLanes == 0) {
        const Finisher::FloatTarget target = finisher_.float_target(block, buffers);
        DepthwiseRow ended = job;
        ended.sums = reinterpret_cast<uint32_t*>(target.results);
        ended.ending = &target.ending;
        ended.results_pitch = target.pitch;
        row_functions_[vectors](ended);
        block.first_pixel += width_.outputs;
        continue;
      }
      job.sums = block.sums + block.pixels * block.pitch;
      row_functions_[vectors](job);
      block.pixels += width_.outputs;
      if (block.pixels < rows_per_finish_ * width_.outputs && row + 1 < end_row) continue;
      finisher_.finish(block, buffers);
      block.first_pixel += std::exchange(block.pixels, 0);
    }
  }

  WindowAxis height_;
  WindowAxis width_;
  int64_t channels_;
  int64_t slices_;
  int row_shift_;
  int64_t rows_per_finish_;
  int64_t line_pitch_;
  int64_t band_rows_ = 0;
  int64_t bands_ = 0;
  int64_t pieces_per_item_ = 1;
  DepthwiseFilters filters_;
  bool skips_padded_lines_;
  bool prefetches_output_;
  Finisher finisher_;
  bool has_float_ending_;
  std::vector<int64_t> ring_offsets_;  ///< for each line of a piece
  std::array<DepthwiseRowFunction, kSliceVectors + 1> row_functions_{};
  std::unique_ptr<SliceSource> source_;
  Scratch<uint32_t> ring_;
  Scratch<uint32_t> sums_;
  Scratch<const uint32_t*> lines_;
};

/// The lines of a depthwise kernel run along the width, so a layer with one axis lies along that.
Convolution along_width(Convolution convolution) {
  convolution.in_slices = true;
  if (convolution.input.rank == 3) std::swap(convolution.axes[1], convolution.axes[2]);
  return convolution;
}

}  // namespace

bool is_depthwise(const Convolution& convolution) {
  const auto& [depth, height, width] = convolution.axes;
  return convolution.groups > 1 && convolution.groups == convolution.inputs &&
         convolution.groups == convolution.outputs && convolution.input.rank <= 4 &&
         convolution.padding == LS_PAD_ZERO &&
         height.extent(1) * width.extent(width.outputs + kRunPixels) < kLargestRingPixels;
}

bool can_expand_into(const Convolution& first, const Convolution& second) {
  // The whole input of a first layer is staged at once, which its few channels keep small.
  return (first.is_pointwise() || first.planar) && first.groups == 1 && is_depthwise(second) &&
         kit::has_codes(first.output.format) == second.is_integer() &&
         first.axes[1].extent(first.axes[1].outputs) * first.axes[2].extent(first.axes[2].outputs) *
                 round_up(first.inputs, 32) <
             INT32_MAX / 8 &&
         keeping_loop(first, false, depthwise_form(second)) != nullptr;
}

KernelPointer make_depthwise(const Convolution& convolution, const Convolution* expansion) {
  const DepthwiseForm form = depthwise_form(convolution);
  if (expansion == nullptr) return std::make_unique<Depthwise>(along_width(convolution), nullptr, form);
  const Convolution first = along_width(*expansion);
  return std::make_unique<Depthwise>(along_width(convolution), &first, form);
}

}  // namespace layerscope::cpu
