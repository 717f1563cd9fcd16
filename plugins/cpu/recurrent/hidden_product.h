#pragma once

#include "product/packed_product.h"
#include "product/stager.h"

namespace layerscope::cpu {

/// The product of the hidden weights with the encoded states of a band of sequences, a range of channels at a time.
class HiddenProduct {
 public:
  /// `dense` has a row for each sequence, and a band has at most `band_rows` of them.
  HiddenProduct(const Convolution& dense, int64_t band_rows, int64_t& thread_scratch_bytes);

  const char* arithmetic_name() const { return name_of(arithmetic_); }
  int64_t bytes() const { return product_.bytes(); }

  /// Returns the band's states as `multiply` takes them.
  const uint8_t* stage(const Band& band, const void* encoded, void* scratch) const;

  /// Writes at least channels first…end − 1 of each row, at `results[row * pitch + channel]`, and up to a vector past
  /// the last channel. Reading the weights `backwards` on every other step starts with those that are still cached.
  void multiply(const uint8_t* states, int64_t rows, int64_t first, int64_t end, bool backwards, void* scratch,
                float* results, int64_t pitch) const;

 private:
  HiddenProduct(const Convolution& dense, const WeightBounds& bounds, int64_t band_rows, int64_t& thread_scratch_bytes);

  Arithmetic arithmetic_;
  Stager stager_;
  std::vector<int32_t> row_offsets_;
  PackedProduct product_;
  Buffer<float> multiplier_;
  Buffer<float> offset_;
  Scratch<uint8_t> staged_;
  Scratch<uint32_t> sums_;
};

}  // namespace layerscope::cpu
