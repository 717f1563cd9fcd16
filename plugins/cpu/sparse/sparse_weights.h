#pragma once

#include <vector>

#include "base/buffer.h"
#include "product/convolution.h"
#include "product/weight_words.h"
#include "sparse/sparse_tile.h"

namespace layerscope::cpu {

/// A layer's weights as a row for each input, tap after tap, in strips of outputs. The rows are cut into blocks, each
/// of which one list covers.
class SparseWeights {
 public:
  /// `width` is a multiple of kSparseWidth. Blocks are cut at multiples of `granule` channels.
  SparseWeights(const Convolution& convolution, ls_element operand, int64_t width, int64_t most_block_rows,
                int64_t granule);

  struct Block {
    int64_t first_row = 0;
    int64_t rows = 0;
    std::vector<Piece> pieces;
  };
  const std::vector<Block>& blocks() const { return blocks_; }
  int64_t strips() const { return strips_; }
  int64_t row_bytes() const { return row_bytes_; }
  int64_t bytes() const { return words_.bytes(); }

  const uint8_t* at(int64_t strip, const Block& block) const {
    return reinterpret_cast<const uint8_t*>(&words_[0]) + (strip * rows_ + block.first_row) * row_bytes_;
  }
  /// The sums to start from: the biases of an integer layer, or zeros.
  const uint32_t* initial(int64_t channel) const { return &initial_[channel]; }

 private:
  void cut_blocks(const Convolution& convolution, int64_t most_rows, int64_t granule);
  template <typename Element, typename Weight, typename Narrow>
  void pack(const Convolution& convolution, Narrow narrow);

  int64_t width_;
  int64_t strips_;
  int64_t rows_;
  int64_t row_bytes_;
  std::vector<Block> blocks_;
  WeightWords words_;
  Buffer<uint32_t> initial_;
};

}  // namespace layerscope::cpu
