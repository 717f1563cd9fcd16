#pragma once

#include <layerscope/kernel.h>

#include <memory>

#include "product/depthwise_filters.h"

namespace layerscope::cpu {

/// One line of words of a depthwise convolution's input.
struct SliceLine {
  int64_t slice;
  int64_t vectors;
  int64_t image;
  int64_t first_row;
  int64_t rows;  ///< further rows of each word get padding
  const uint32_t* padding;
  uint32_t* words;  ///< of the first pixel after the left padding
};

class SliceSource {
 public:
  virtual ~SliceSource() = default;

  /// Work for a phase that must come first, if any.
  virtual int64_t preparation_items() const { return 0; }
  virtual void prepare(const ls_buffers& /*buffers*/, int64_t /*item*/) const {}

  virtual void fill(const ls_buffers& buffers, const SliceLine& line) const = 0;
};

/// Reads the layer's input tensor.
std::unique_ptr<SliceSource> make_slice_reader(const Convolution& depthwise, DepthwiseForm form);

/// Computes the lines by the convolution before it, whose output then never leaves the cache. It adds its scratch
/// memory, weights and name to `owner`.
std::unique_ptr<SliceSource> make_slice_expander(const Convolution& expansion, DepthwiseForm form, kit::Kernel& owner);

}  // namespace layerscope::cpu
