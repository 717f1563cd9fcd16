#pragma once

#include "base/codec.h"
#include "product/tile.h"

/// The two inputs of a matrix product, brought into the form that the tile reads while the layer runs.
namespace layerscope::cpu {

/// How the inputs meet in the tile.
struct MatMulMethod {
  MatMulMethod(const ls_tensor& left, const ls_tensor& right);

  Arithmetic arithmetic = Arithmetic::Float;
  bool exact = false;  ///< both inputs have codes
  /// Sums that could pass int32 are taken in stretches of steps, over the right input's high and low bytes.
  bool wide = false;
  int64_t inner;
  int operand_bits;
  int64_t steps;
  int64_t stretch;
  int32_t left_shift = 0;    ///< a left operand is its code plus this
  int32_t left_zero = 0;     ///< as an operand
  int32_t right_centre = 0;  ///< a right operand is its code minus this
  int32_t right_excess = 0;  ///< centre − zero point, which the row terms make up for

 private:
  void choose_integers(const ls_format& left, const ls_format& right);
};

/// The left input: rows of operands, in the tensor itself where that will do.
class LeftRows {
 public:
  LeftRows(const ls_tensor& tensor, const MatMulMethod& method, int64_t& shared_scratch_bytes);

  /// Whether `stage` has anything to do.
  bool needs_staging() const { return copies_ || method_.right_excess != 0; }
  void stage(const void* data, void* scratch, int64_t first_row, int64_t end_row) const;

  int64_t pitch() const { return pitch_; }  ///< in bytes
  const uint8_t* row(const void* data, void* scratch, int64_t index) const {
    return (copies_ ? copy_.in(scratch) : static_cast<const uint8_t*>(data)) + index * pitch_;
  }
  /// What each sum of a row still lacks.
  int32_t term(void* scratch, int64_t index) const { return method_.right_excess != 0 ? terms_.in(scratch)[index] : 0; }

 private:
  void copy_row(const void* data, int64_t index, uint8_t* to) const;

  MatMulMethod method_;
  ls_format format_;  ///< only its element and codes
  Decoder decoder_;
  int64_t source_pitch_;  ///< in elements
  bool copies_;
  int64_t pitch_;
  Scratch<uint8_t> copy_;
  Scratch<int32_t> terms_;
};

/// The right input: some columns of one matrix at a time, packed as the tile's weights.
class RightPanels {
 public:
  RightPanels(const ls_tensor& tensor, const MatMulMethod& method, int64_t& thread_scratch_bytes);

  /// Packs `width` columns from `column` on, of the matrix that starts at row `first_row` of the tensor.
  void pack(const void* data, void* scratch, int64_t first_row, int64_t column, int64_t width) const;

  /// Points the job at the packed stretch that starts at `first_step`; part 1 is a wide product's high bytes.
  void select(void* scratch, int64_t first_step, int part, TileJob& job) const;

 private:
  struct Stretch {
    int64_t first_step;
    int64_t steps;
    int part;
    int64_t pitch;  ///< in words
    uint32_t* words;
    int32_t* initial;
  };

  Stretch stretch_at(void* scratch, int64_t first_step, int part, int64_t pitch) const;
  template <int kBits>
  void pack_stretch(const void* data, int64_t offset, Stretch stretch) const;

  MatMulMethod method_;
  ls_format format_;
  Decoder decoder_;
  int64_t columns_;
  int64_t source_pitch_;
  Scratch<uint32_t> words_;
  Scratch<int32_t> initial_;
};

}  // namespace layerscope::cpu
