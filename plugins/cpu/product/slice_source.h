#pragma once

#include <layerscope/kernel.h>

#include <memory>

#include "product/depthwise_rows.h"

namespace layerscope::cpu {

/// The most recent lines of a slice of a depthwise convolution's input, between their left and right padding.
struct LineRing {
  float* first_pixel;  ///< of the line in the first place
  int64_t places;
  int64_t pitch;  ///< in floats

  float* line(int64_t row) const { return first_pixel + row % places * pitch; }
};

/// Fills lines of kSlice channels with floats: code − zero for an integer layer, else the real values.
class SliceSource {
 public:
  virtual ~SliceSource() = default;

  /// Work for a phase that must come first, if any.
  virtual int64_t preparation_items() const { return 0; }
  virtual void prepare(const ls_buffers& /*buffers*/, int64_t /*item*/) const {}

  virtual void fill(const ls_buffers& buffers, int64_t slice, int64_t image, int64_t first_row, int64_t rows,
                    const LineRing& ring) const = 0;
};

/// Reads the layer's input tensor.
std::unique_ptr<SliceSource> make_slice_reader(const Convolution& depthwise);

/// Computes the lines by the pointwise convolution before it, whose output then never leaves the cache. It adds its
/// scratch memory, weights and name to `owner`.
std::unique_ptr<SliceSource> make_slice_expander(const Convolution& pointwise, kit::Kernel& owner);

}  // namespace layerscope::cpu
