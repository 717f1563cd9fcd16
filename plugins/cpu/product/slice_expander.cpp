#include "product/keep_loops.h"
#include "product/slice_source.h"
#include "product/stager.h"

namespace layerscope::cpu {
namespace {

/// Pixels that are multiplied and kept together: whole tiles, and whole words of any height.
constexpr int64_t kPixelsPerKeep = kPanelVectors > 2 ? 56 : 48;

class SliceExpander final : public SliceSource {
 public:
  SliceExpander(const Convolution& expansion, const WeightBounds& bounds, DepthwiseForm form, kit::Kernel& owner)
      : slot_(expansion.input_slot),
        threads_(expansion.threads),
        images_(expansion.batch),
        height_(expansion.axes[1].outputs),
        width_(expansion.axes[2].outputs),
        arithmetic_(choose_arithmetic(expansion, bounds)),
        stager_(expansion, operand_element(arithmetic_), height_),
        product_(expansion, bounds, arithmetic_, stager_.operands(), kSliceVectors),
        epilogue_(expansion, product_.has_integer_sums()),
        keep_(keeping_loop(expansion, epilogue_.leaves_integers(), form)),
        expand_(expanding_loop(expansion, arithmetic_, form)),
        staged_(owner.shared_scratch_bytes, images_ * stager_.bytes()),
        sums_(owner.thread_scratch_bytes, kPixelsPerKeep * kSlice) {
    const std::vector<int32_t> offsets = stager_.row_offsets();
    row_bytes_ = height_ > 1 ? offsets[width_] : 0;
    for (int64_t rows = 1; rows <= form.rows_per_word(); ++rows) {
      std::vector<int32_t>& by_column = line_offsets_.emplace_back();
      for (int64_t index = 0; index < width_ * rows; ++index) {
        by_column.push_back(static_cast<int32_t>(offsets[index / rows] + index % rows * row_bytes_));
      }
    }
    owner.resident_bytes += product_.bytes();
    owner.name = std::string("conv ") + name_of(arithmetic_) + " + " + owner.name;
  }

  int64_t preparation_items() const override { return stager_.bytes() > 0 ? images_ * threads_ : 0; }
  void prepare(const ls_buffers& buffers, int64_t item) const override {
    const int64_t image = item / threads_;
    stager_.stage(whole(image), buffers.tensors[slot_], copy_of(buffers, image), item % threads_, threads_);
  }

  void fill(const ls_buffers& buffers, const SliceLine& line) const override {
    const Panel& panel = product_.panels()[line.slice];
    const uint8_t* input = stager_.start(whole(line.image), buffers.tensors[slot_], copy_of(buffers, line.image)) +
                           line.first_row * row_bytes_;
    const int32_t* offsets = line_offsets_[line.rows - 1].data();
    PackedProduct::Lookahead lookahead = product_.lookahead_at(panel, line.first_row * width_, height_ * width_);
    if (epilogue_.is_float_ending() && arithmetic_ == Arithmetic::Float) {
      return product_.multiply_and_end(panel, input, offsets, width_, epilogue_.float_ending(panel.channel),
                                       reinterpret_cast<float*>(line.words), kSlice, lookahead);
    }
    if (expand_ != nullptr && panel.vectors == kSliceVectors && line.rows == std::ssize(line_offsets_)) {
      return expand_(product_.next_job(panel, input, offsets, width_ * line.rows, line.words, lookahead), epilogue_,
                     panel.channel);
    }
    uint32_t* sums = sums_.in(buffers.thread_scratch);
    const int64_t most_columns = kPixelsPerKeep / std::ssize(line_offsets_);
    for (int64_t first = 0; first < width_; first += most_columns) {
      const int64_t columns = std::min(most_columns, width_ - first);
      product_.multiply(panel, input, offsets + first * line.rows, columns * line.rows, sums, lookahead);
      epilogue_.activate({sums, panel.padded_width(), columns * line.rows, panel.channel, panel.width});
      keep_(epilogue_, {sums, columns, line.rows, panel.vectors, panel.channel, line.words + first * kSlice});
    }
  }

 private:
  Band whole(int64_t image) const { return {image, 0, 0, height_}; }
  uint8_t* copy_of(const ls_buffers& buffers, int64_t image) const {
    return staged_.in(buffers.shared_scratch) + image * stager_.bytes();
  }

  int slot_;
  int threads_;
  int64_t images_;
  int64_t height_;
  int64_t width_;
  Arithmetic arithmetic_;
  Stager stager_;
  int64_t row_bytes_ = 0;
  /// For each number of rows in a line, its pixels column by column.
  std::vector<std::vector<int32_t>> line_offsets_;
  PackedProduct product_;
  Epilogue epilogue_;
  KeepFunction keep_;
  ExpandFunction expand_;
  Scratch<uint8_t> staged_;
  Scratch<uint32_t> sums_;
};

}  // namespace

std::unique_ptr<SliceSource> make_slice_expander(const Convolution& expansion, DepthwiseForm form, kit::Kernel& owner) {
  return std::make_unique<SliceExpander>(expansion, bounds_of(expansion), form, owner);
}

}  // namespace layerscope::cpu
