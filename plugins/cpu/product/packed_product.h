#pragma once

#include <vector>

#include "base/buffer.h"
#include "product/panels.h"
#include "product/weight_bounds.h"
#include "product/weight_words.h"

namespace layerscope::cpu {

/// The most rows in one call of `multiply`.
inline constexpr int64_t kBlockRows = 64;

/// Where, from a row's start, the input that meets one column of the weights lies. In operand elements.
struct Operand {
  int64_t position;
  int64_t column;
};

/// A layer's weights, packed for the tile, with the input's zero points folded into the bias.
class PackedProduct {
 public:
  /// `operands` are those of the first group; each further group's lie `inputs / groups` elements later.
  PackedProduct(const Convolution& convolution, const WeightBounds& bounds, Arithmetic arithmetic,
                std::vector<Operand> operands, int most_vectors = kPanelVectors);

  const std::vector<Panel>& panels() const { return panels_; }
  int64_t bytes() const { return words_.bytes(); }
  int64_t bytes_of(const Panel& panel) const { return panel.padded_width() * words_per_row_ * 4; }
  /// Whether `multiply` writes int32 rather than floats.
  bool has_integer_sums() const { return integer_ && !wide_; }

  /// Lets the next panel's weights, or the next layer's, arrive while all of `rows` rows pass through this one.
  struct Lookahead {
    const char* next = nullptr;
    int64_t pace = 0;
  };
  Lookahead lookahead(const Panel& panel, int64_t rows) const;
  /// The same, once `done` of them have passed.
  Lookahead lookahead_at(const Panel& panel, int64_t done, int64_t rows) const;

  /// Writes sum + bias for each row, `panel.padded_width()` apart.
  void multiply(const Panel& panel, const uint8_t* input, const int32_t* row_offsets, int64_t rows, uint32_t* sums,
                Lookahead& lookahead) const;
  /// Whether the next call may be used.
  bool can_end(const Panel& panel) const { return arithmetic_ == Arithmetic::Float && panel.width % kLanes == 0; }
  /// Writes finished results, `pitch` floats apart, for any number of rows.
  void multiply_and_end(const Panel& panel, const uint8_t* input, const int32_t* row_offsets, int64_t rows,
                        const FloatEnding& ending, float* results, int64_t pitch, Lookahead& lookahead) const;

  /// The job that `multiply` would run, for a caller that has a tile function of its own.
  TileJob next_job(const Panel& panel, const uint8_t* input, const int32_t* row_offsets, int64_t rows, uint32_t* sums,
                   Lookahead& lookahead) const;

 private:
  std::vector<int32_t> assign_steps(std::vector<Operand> operands);
  template <typename Weight>
  void pack(const Convolution& convolution, const std::vector<int32_t>& columns);
  void multiply_wide(const Panel& panel, TileJob job) const;
  int64_t panel_start(const Panel& panel) const { return panel.vectors_before * kLanes * words_per_row_; }

  Arithmetic arithmetic_;
  bool integer_;
  /// Sums that could pass int32 are taken in stretches, over the weights' high and low bytes, and added as doubles.
  bool wide_;
  int64_t group_bytes_;
  std::vector<Panel> panels_;
  std::vector<int32_t> step_offsets_;
  int64_t words_per_row_ = 0;
  WeightWords words_;
  Buffer<int32_t> initial_;
  std::vector<double> wide_initial_;
  std::array<TileFunction, kPanelVectors + 1> tiles_{};
};

}  // namespace layerscope::cpu
