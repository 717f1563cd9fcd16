#pragma once

#include <vector>

#include "base/buffer.h"
#include "base/codec.h"
#include "product/packed_product.h"

namespace layerscope::cpu {

/// Some rows of one output plane.
struct Band {
  int64_t image;
  int64_t plane;
  int64_t first_row;
  int64_t rows;
};

/// Gives the tile a band's input: the tensor itself where that will do, else a padded copy in the operands' element.
class Stager {
 public:
  Stager(const Convolution& convolution, ls_element operand, int64_t band_rows);

  /// The size of one band's copy; 0 if none is made.
  int64_t bytes() const { return bytes_; }

  /// Writes one of `parts` equal shares of the copy.
  void stage(const Band& band, const void* input, uint8_t* copy, int64_t part = 0, int64_t parts = 1) const;
  /// What the offsets below count from.
  const uint8_t* start(const Band& band, const void* input, const uint8_t* copy) const;

  /// For each of a full band's pixels, in bytes.
  std::vector<int32_t> row_offsets() const;
  std::vector<Operand> operands() const;

 private:
  void stage_line(const void* input, int64_t source_line, const uint8_t* zero, uint8_t* line) const;
  void convert(const void* input, int64_t source_pixel, int64_t pixels, uint8_t* to) const;
  int64_t source_of(const WindowAxis& axis, int64_t position) const;
  int64_t to_bytes(int64_t elements) const { return elements * operand_bits_ / 8; }

  std::array<WindowAxis, 3> axes_;
  ls_padding padding_;
  ls_element element_;
  ls_element operand_;
  int operand_bits_;
  int32_t set_bit_;  ///< the operand that a set bit becomes
  int64_t band_rows_;
  int64_t group_inputs_;
  int64_t channel_planes_;  ///< 1 unless the input is planar
  int64_t pixel_length_;    ///< channels side by side
  // Pitches of what the tile reads, in operand elements.
  int64_t pixel_pitch_;
  int64_t line_pitch_ = 0;
  int64_t plane_pitch_ = 0;
  int64_t bytes_ = 0;
  Buffer<uint8_t> zero_pixels_;  ///< padding, for each channel plane
  Decoder decoder_;
};

}  // namespace layerscope::cpu
