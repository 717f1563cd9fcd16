#pragma once

#include <vector>

#include "base/buffer.h"
#include "product/convolution.h"
#include "product/depthwise_rows.h"
#include "product/weight_words.h"

namespace layerscope::cpu {

/// How a depthwise layer holds its inputs in words and sums them.
struct DepthwiseForm {
  /// Float lines hold an integer layer's code − zero. The others hold codes, raised by operand_shift().
  Arithmetic arithmetic;
  bool in_doubles = false;

  int rows_per_word() const { return operands_per_word(arithmetic); }
  bool has_integer_sums() const { return arithmetic == Arithmetic::Pairs || arithmetic == Arithmetic::Bytes; }
};

/// The fastest that is exact for the layer.
DepthwiseForm depthwise_form(const Convolution& convolution);

/// A depthwise layer's weights as words, once for each row of a word at which the window can start.
class DepthwiseFilters {
 public:
  DepthwiseFilters(const Convolution& convolution, DepthwiseForm form);

  struct Phase {
    std::vector<int64_t> lines;  ///< that the window reaches, counted from the one that it starts in
    int64_t first_word = 0;      ///< within a slice's weights
  };
  const Phase& phase(int64_t first_row) const { return phases_[first_row]; }
  /// The most lines from the first that a window reaches to the last.
  int64_t line_span() const { return phases_.back().lines.back() + 1; }

  const uint32_t* weights(int64_t slice) const { return &words_[slice * slice_words_]; }
  const uint32_t* initial(int64_t slice) const { return &initial_[slice * kSlice]; }
  /// The words that stand for real zeros.
  const uint32_t* padding(int64_t slice) const { return &padding_[slice * kSlice]; }
  bool pads_with_zero_words() const;
  int64_t bytes() const { return words_.bytes(); }

 private:
  void pack_channel(const Convolution& convolution, DepthwiseForm form, int64_t channel,
                    const std::vector<float>& taps);

  std::vector<Phase> phases_;
  int64_t slice_words_ = 0;
  WeightWords words_;  ///< [slice][phase][line][tap][channel]
  Buffer<uint32_t> initial_;
  Buffer<uint32_t> padding_;
};

}  // namespace layerscope::cpu
