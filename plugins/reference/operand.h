#pragma once

#include <layerscope/tensor_layout.h>

#include <array>
#include <vector>

namespace layerscope::reference {

/// A position along the logical axes, whatever the layout.
using Index = std::array<int64_t, LS_MAX_RANK>;

/// A kernel keeps its own copy of every array in a problem. A null array gives an empty copy.
template <typename Value>
std::vector<Value> copy_of(const Value* values, int64_t count) {
  return values == nullptr ? std::vector<Value>() : std::vector<Value>(values, values + count);
}

/// An ls_format that owns its scales and zero points.
class OwnedFormat {
 public:
  explicit OwnedFormat(const ls_format& format) : format_(format) {
    if (!kit::has_codes(format)) return;
    scales_ = copy_of(format.scale, format.count);
    zeros_ = copy_of(format.zero, format.count);
  }

  ls_format view() const {
    ls_format format = format_;
    format.scale = scales_.data();
    format.zero = zeros_.data();
    return format;
  }

  void drop_scales() { scales_.assign(scales_.size(), 1.0F); }

 private:
  ls_format format_;
  std::vector<float> scales_;
  std::vector<int32_t> zeros_;
};

/// An input or output of a layer, read and written one element at a time.
class Operand {
 public:
  Operand(const ls_problem& problem, int32_t slot);

  int rank() const { return tensor_.rank; }
  int64_t size(int axis) const { return tensor_.shape[axis]; }
  int64_t size(ls_axes axes) const { return kit::size_of_axes(tensor_, axes.first, axes.last + 1); }
  int64_t count() const { return kit::element_count(tensor_); }
  ls_axes all_axes() const { return {0, rank() - 1}; }

  /// `index`, moved to the `position`th element of `axes` in row-major order.
  Index moved(Index index, ls_axes axes, int64_t position) const;
  /// The inverse of `moved`.
  int64_t position_of(const Index& index, ls_axes axes) const;
  /// `index`, with 0 on the axes along which this tensor is repeated.
  Index broadcast(Index index) const;

  bool has_codes() const { return kit::has_codes(tensor_.format); }
  /// Whether codes can be summed over `axes` before they are scaled.
  bool has_one_scale_over(ls_axes axes) const;
  float scale(const Index& index) const { return kit::scale_of(format_.view(), channel(index)); }

  float value(const ls_buffers& buffers, const Index& index) const {
    return kit::decode(format_.view(), buffers.tensors[slot_], offset(index), channel(index));
  }

  /// Code − zero for a tensor with codes, which a float holds exactly; otherwise the value.
  float unscaled(const ls_buffers& buffers, const Index& index) const;

  /// From now on, what is stored counts steps of the scale.
  void store_in_steps() { format_.drop_scales(); }
  void store_by_division() { scaling_ = kit::Scaling::Divide; }

  /// A piece is a run of elements in one row. It is as long as a word of bits, so no two pieces share a byte.
  int64_t piece_count() const { return kit::row_count(tensor_) * pieces_in_row(); }

  /// Stores `result(index)` for each element of a piece.
  template <typename Result>
  void store_piece(const ls_buffers& buffers, int64_t piece, const Result& result) const {
    const ls_format format = format_.view();
    const int inner = kit::innermost_axis(tensor_);
    Index index = start_of(piece);
    void* data = buffers.tensors[slot_];
    if (format.element == LS_BIT) static_cast<uint32_t*>(data)[offset(index) / kPieceLength] = 0;
    for (const int64_t end = std::min(index[inner] + kPieceLength, size(inner)); index[inner] < end; ++index[inner]) {
      kit::encode(format, data, offset(index), channel(index), result(index), scaling_);
    }
  }

 private:
  static constexpr int64_t kPieceLength = 32;

  int64_t pieces_in_row() const { return (kit::row_length(tensor_) + kPieceLength - 1) / kPieceLength; }
  Index start_of(int64_t piece) const;
  int64_t channel(const Index& index) const {
    return kit::is_per_channel(tensor_.format) ? index[tensor_.format.axis] : 0;
  }
  int64_t offset(const Index& index) const;

  int32_t slot_;
  ls_tensor tensor_;  // its format's arrays are gone once the kernel is prepared; format_ has them
  OwnedFormat format_;
  kit::Strides strides_;
  kit::Scaling scaling_ = kit::Scaling::Multiply;
};

}  // namespace layerscope::reference
