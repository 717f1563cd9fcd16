#pragma once

#include <layerscope/plugin.h>

#include <span>
#include <vector>

#include "engine/graph/format.h"
#include "engine/graph/tensor.h"

namespace layerscope {

/// The same real numbers, with codes and zero points moved to where the narrowest element can store them.
Format storable(Format format);

/// Points into `format`, which is storable.
ls_format describe(const Format& format);

/// A tensor as it lies in memory.
struct StoredTensor {
  Shape shape;    ///< never of rank 0
  Format format;  ///< storable
  ls_layout layout = LS_PLAIN;

  /// Points into this.
  ls_tensor describe() const;
  int64_t bytes() const;

  /// Writes row-major real numbers into this format and layout.
  void encode(std::span<const float> values, void* data) const;
  /// The real numbers, in the order in which they lie in memory.
  std::vector<float> decode(const void* data) const;
  /// Reorders what decode() gave to row-major.
  std::vector<float> to_row_major(std::vector<float> in_memory_order) const;

  bool operator==(const StoredTensor&) const = default;
};

/// Whether `to`, whose axis a is axis `source[a]` of `from`, is the very same bytes.
bool shares_memory_when_transposed(const StoredTensor& from, const StoredTensor& to, std::span<const int32_t> source);

/// Whether `to`, which has the elements of `from` in the same row-major order, is the very same bytes.
bool shares_memory_when_reshaped(const StoredTensor& from, const StoredTensor& to);

}  // namespace layerscope
