#include "product/slice_source.h"

#include "product/finisher.h"
#include "product/stager.h"

namespace layerscope::cpu {
namespace {

class SliceReader final : public SliceSource {
 public:
  explicit SliceReader(const Convolution& depthwise)
      : slot_(depthwise.input_slot),
        channels_(depthwise.inputs),
        height_(depthwise.axes[1].input),
        width_(depthwise.axes[2].input),
        keeps_codes_(depthwise.is_integer()),
        decoder_(keeps_codes_ ? unit_coder<Decoder>(depthwise.input) : Decoder(depthwise.input)),
        zeros_(channels_) {
    for (int64_t channel = 0; keeps_codes_ && channel < channels_; ++channel) {
      zeros_[channel] = static_cast<float>(kit::zero_of(depthwise.input.format, channel));
    }
  }

  void fill(const ls_buffers& buffers, int64_t slice, int64_t image, int64_t first_row, int64_t rows,
            const LineRing& ring) const override {
    const void* input = buffers.tensors[slot_];
    const int64_t channel = slice * kSlice;
    const ls_element element = decoder_.element();
    for (int64_t row = first_row; row < first_row + rows; ++row) {
      const int64_t position = (image * height_ + row) * width_ * channels_ + channel;
      float* line = ring.line(row);
      if (element == LS_F32) {
        read<LS_F32>(input, position, channel, line);
      } else if (element == LS_BF16) {
        read<LS_BF16>(input, position, channel, line);
      } else if (element == LS_F16) {
        read<LS_F16>(input, position, channel, line);
      } else if (element == LS_U8 && keeps_codes_) {
        read<LS_U8>(input, position, channel, line);
      } else if (element == LS_I16 && keeps_codes_) {
        read<LS_I16>(input, position, channel, line);
      } else {
        for (int64_t pixel = 0; pixel < width_; ++pixel) {
          decoder_.decode(input, position + pixel * channels_, std::min(kSlice, channels_ - channel),
                          line + pixel * kSlice);
        }
      }
    }
  }

 private:
  /// Lanes past the last channel get the next pixel's values or slack, and are never stored.
  template <ls_element kElement>
  void read(const void* input, int64_t position, int64_t channel, float* line) const {
    const Floats front_zeros = load(&zeros_[channel]);
    const Floats back_zeros = load(&zeros_[channel + kLanes]);
    const auto* from = static_cast<const Stored<kElement>*>(input) + position;
    const int64_t pitch = channels_;
    for (const float* end = line + width_ * kSlice; line != end; line += kSlice, from += pitch) {
      store(load_elements<kElement>(from) - front_zeros, line);
      store(load_elements<kElement>(from + kLanes) - back_zeros, line + kLanes);
    }
  }

  int slot_;
  int64_t channels_;
  int64_t height_;
  int64_t width_;
  bool keeps_codes_;
  Decoder decoder_;
  Buffer<float> zeros_;
};

class SliceExpander final : public SliceSource {
 public:
  SliceExpander(const Convolution& pointwise, const WeightBounds& bounds, kit::Kernel& owner)
      : slot_(pointwise.input_slot),
        threads_(pointwise.threads),
        height_(pointwise.axes[1].input),
        width_(pointwise.axes[2].input),
        whole_{0, 0, 0, pointwise.pixels()},
        arithmetic_(choose_arithmetic(pointwise, bounds)),
        stager_(flattened(pointwise), operand_element(arithmetic_), whole_.rows),
        row_offsets_(stager_.row_offsets()),
        product_(pointwise, bounds, arithmetic_, stager_.operands(), kSliceVectors),
        finisher_(pointwise, product_.has_integer_sums()),
        staged_(owner.shared_scratch_bytes, stager_.bytes()),
        sums_(owner.thread_scratch_bytes, kBlockRows * kSlice) {
    owner.resident_bytes += product_.bytes();
    owner.name = std::string("conv ") + name_of(arithmetic_) + " + " + owner.name;
  }

  int64_t preparation_items() const override { return stager_.bytes() > 0 ? threads_ : 0; }
  void prepare(const ls_buffers& buffers, int64_t item) const override {
    stager_.stage(whole_, buffers.tensors[slot_], staged_.in(buffers.shared_scratch), item, threads_);
  }

  void fill(const ls_buffers& buffers, int64_t slice, int64_t image, int64_t first_row, int64_t rows,
            const LineRing& ring) const override {
    const Panel& panel = product_.panels()[slice];
    const uint8_t* input = stager_.start(whole_, buffers.tensors[slot_], staged_.in(buffers.shared_scratch));
    const int32_t* offsets = &row_offsets_[(image * height_ + first_row) * width_];
    uint32_t* sums = sums_.in(buffers.thread_scratch);
    PackedProduct::Lookahead lookahead = product_.lookahead(panel, height_ * width_);
    lookahead.next += lookahead.next != nullptr ? product_.bytes_of(panel) * first_row / height_ : 0;

    int64_t row = first_row;
    int64_t column = 0;
    for (int64_t first = 0; first < rows * width_; first += kBlockRows) {
      const int64_t count = std::min(kBlockRows, rows * width_ - first);
      product_.multiply(panel, input, offsets + first, count, sums, lookahead);
      for (int64_t done = 0; done < count;) {
        const int64_t pixels = std::min(count - done, width_ - column);
        finisher_.keep({sums + done * panel.padded_width(), panel.padded_width(), pixels, panel.channel, panel.width},
                       ring.line(row) + column * kSlice, kSlice);
        done += pixels;
        column += pixels;
        if (column == width_) {
          column = 0;
          ++row;
        }
      }
    }
  }

 private:
  int slot_;
  int threads_;
  int64_t height_;
  int64_t width_;
  Band whole_;
  Arithmetic arithmetic_;
  Stager stager_;
  std::vector<int32_t> row_offsets_;
  PackedProduct product_;
  Finisher finisher_;
  Scratch<uint8_t> staged_;
  Scratch<uint32_t> sums_;
};

}  // namespace

std::unique_ptr<SliceSource> make_slice_reader(const Convolution& depthwise) {
  return std::make_unique<SliceReader>(depthwise);
}

std::unique_ptr<SliceSource> make_slice_expander(const Convolution& pointwise, kit::Kernel& owner) {
  return std::make_unique<SliceExpander>(pointwise, bounds_of(pointwise), owner);
}

}  // namespace layerscope::cpu
