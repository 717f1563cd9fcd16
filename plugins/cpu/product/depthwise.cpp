#include "product/depthwise.h"

#include "product/direct.h"
#include "product/finisher.h"
#include "product/slice_source.h"

namespace layerscope::cpu {
namespace {

constexpr int64_t kLargestExactFloat = 1 << 24;
/// Lines are filled, and sums finished, about this many pixels at a time.
constexpr int64_t kPixelsAtOnce = 56;
/// Bands of a fused block recompute the lines that they share, which only tall ones can afford.
constexpr int64_t kFewestBandRows = 14;
constexpr int64_t kBandInputBytes = 256 << 10;
constexpr int64_t kLargestRingPixels = 1 << 22;

int64_t dilation_of(const WindowAxis& axis) { return axis.kernel > 1 ? axis.taps[1].offset : 1; }

/// An item is a slice of channels over a band of rows, down which a ring of input lines moves.
class Depthwise final : public kit::Kernel {
 public:
  Depthwise(const Convolution& convolution, const Convolution* expansion)
      : height_(convolution.axes[1]),
        width_(convolution.axes[2]),
        channels_(convolution.outputs),
        slices_(divide_up(channels_, kSlice)),
        rows_per_fill_(std::clamp<int64_t>(kPixelsAtOnce / width_.input, 1, height_.input)),
        rows_per_finish_(std::max<int64_t>(kPixelsAtOnce / width_.outputs, 1)),
        ring_places_(std::min(height_.input, height_.extent(1) + rows_per_fill_ - 1)),
        line_pitch_(std::max(width_.extent(round_up(width_.outputs, kRunPixels)), width_.input - width_.origin) *
                    kSlice),
        weights_(slices_ * convolution.taps() * kSlice),
        initial_(slices_ * kSlice),
        finisher_(convolution, false),
        ring_(thread_scratch_bytes, (ring_places_ + 1) * line_pitch_),
        sums_(thread_scratch_bytes, (rows_per_finish_ * width_.outputs + kRunPixels) * kSlice),
        lines_(thread_scratch_bytes, height_.kernel) {
    const bool wide = bounds_of(convolution).largest_sum > kLargestExactFloat;
    pack(convolution, wide);
    row_function_ = depthwise_row_function(width_.kernel, width_.stride, dilation_of(width_), wide);
    name = !convolution.is_integer() ? "depthwise fp32" : (wide ? "depthwise exact fp64" : "depthwise exact fp32");
    resident_bytes = weights_.bytes();
    source_ = expansion != nullptr ? make_slice_expander(*expansion, *this) : make_slice_reader(convolution);
    divide_work(convolution, expansion != nullptr ? *expansion : convolution);
  }

  void run(const ls_buffers& buffers, int phase, int64_t first_item, int64_t end_item) const override {
    if (phase == 0) {
      for (int64_t item = first_item; item < end_item; ++item) source_->prepare(buffers, item);
      return;
    }
    clear_padding(ring_.in(buffers.thread_scratch));
    for (int64_t piece = first_item * pieces_per_item_; piece < end_item * pieces_per_item_; ++piece) {
      const int64_t band = piece / slices_;
      run_piece(buffers, piece % slices_, band / bands_, band % bands_ * band_rows_);
    }
  }

 private:
  void pack(const Convolution& convolution, bool wide) {
    const int64_t taps = convolution.taps();
    std::vector<float> row(taps);
    for (int64_t channel = 0; channel < channels_; ++channel) {
      kit::unpack_row(convolution.product.weights, channel, row.data());
      for (int64_t tap = 0; tap < taps; ++tap)
        weights_[(channel / kSlice * taps + tap) * kSlice + channel % kSlice] = row[tap];
      const int32_t bias = convolution.is_integer() ? convolution.product.bias[channel] : 0;
      initial_[channel] = wide ? std::bit_cast<float>(bias) : static_cast<float>(bias);
    }
  }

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

  /// The ring's last place is the line of zeros that stands above and below the input.
  void clear_padding(float* ring) const {
    const int64_t left = -width_.origin * kSlice;
    const int64_t right = left + width_.input * kSlice;
    const auto clear = [](float* from, int64_t count) {
      generate(from, count, [](int64_t) { return hn::Zero(kFloats); });
    };
    for (int64_t place = 0; place < ring_places_; ++place) {
      clear(ring + place * line_pitch_, left);
      clear(ring + place * line_pitch_ + right, line_pitch_ - right);
    }
    clear(ring + ring_places_ * line_pitch_, line_pitch_);
  }

  void run_piece(const ls_buffers& buffers, int64_t slice, int64_t image, int64_t first_row) const {
    float* memory = ring_.in(buffers.thread_scratch);
    const LineRing ring{memory - width_.origin * kSlice, ring_places_, line_pitch_};
    const float** lines = lines_.in(buffers.thread_scratch);
    float* sums = sums_.in(buffers.thread_scratch);
    const int64_t channel = slice * kSlice;
    DepthwiseRow job{lines,
                     height_.kernel,
                     &weights_[channel * height_.kernel * width_.kernel],
                     &initial_[channel],
                     width_.outputs,
                     sums,
                     width_.kernel,
                     width_.stride,
                     dilation_of(width_)};

    const int64_t end_row = std::min(height_.outputs, first_row + band_rows_);
    const int64_t end_line = std::min(height_.input, height_.origin + height_.extent(end_row));
    int64_t next_line = 0;
    int64_t waiting_rows = 0;
    for (int64_t row = first_row; row < end_row; ++row) {
      const int64_t top = height_.origin + row * height_.stride;
      next_line = std::max(next_line, top);
      while (next_line < std::min(end_line, top + height_.extent(1))) {
        const int64_t count = std::min(rows_per_fill_, end_line - next_line);
        source_->fill(buffers, slice, image, next_line, count, ring);
        next_line += count;
      }
      for (const WindowAxis::Tap& tap : height_.taps) {
        const int64_t line = top + tap.offset;
        lines[tap.index] = line >= 0 && line < height_.input ? ring.line(line) + width_.origin * kSlice
                                                             : memory + ring_places_ * line_pitch_;
      }
      job.sums = sums + waiting_rows * width_.outputs * kSlice;
      row_function_(job);
      if (++waiting_rows < rows_per_finish_ && row + 1 < end_row) continue;
      finisher_.finish(
          {reinterpret_cast<uint32_t*>(sums), kSlice, waiting_rows * width_.outputs, channel,
           std::min(kSlice, channels_ - channel), (image * height_.outputs + row + 1 - waiting_rows) * width_.outputs},
          buffers);
      waiting_rows = 0;
    }
  }

  WindowAxis height_;
  WindowAxis width_;
  int64_t channels_;
  int64_t slices_;
  int64_t rows_per_fill_;
  int64_t rows_per_finish_;
  int64_t ring_places_;
  int64_t line_pitch_;
  int64_t band_rows_ = 0;
  int64_t bands_ = 0;
  int64_t pieces_per_item_ = 1;
  Buffer<float> weights_;  ///< [slice][tap][channel]
  Buffer<float> initial_;
  Finisher finisher_;
  DepthwiseRowFunction row_function_ = nullptr;
  std::unique_ptr<SliceSource> source_;
  Scratch<float> ring_;
  Scratch<float> sums_;
  Scratch<const float*> lines_;
};

/// The lines of a depthwise kernel run along the width, so a layer with one axis lies along that.
Convolution along_width(Convolution convolution) {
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
  return first.is_pointwise() && first.groups == 1 && !first.planar && Finisher::can_keep(first) &&
         is_depthwise(second) && kit::has_codes(first.output.format) == second.is_integer() &&
         kit::element_count(first.input) < INT32_MAX / 8;
}

KernelPointer make_depthwise(const Convolution& convolution, const Convolution* expansion) {
  if (expansion == nullptr) return std::make_unique<Depthwise>(along_width(convolution), nullptr);
  const Convolution first = along_width(*expansion);
  return std::make_unique<Depthwise>(along_width(convolution), &first);
}

}  // namespace layerscope::cpu
