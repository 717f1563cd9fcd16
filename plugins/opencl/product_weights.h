#pragma once

#include "device_kernel.h"

namespace layerscope::opencl {

/// What a word of weights holds, and how sums are kept.
enum class Arithmetic {
  Floats,
  Bytes,  ///< sums fit 32 bits
  Bits,
  Wide,  ///< any integers, with sums of 64 bits
};

/// The narrowest that is exact for a layer whose other parameters are filled in.
Arithmetic arithmetic_for(const ls_product& product, const ls_format& input, const Product& parameters, bool depthwise);

/// Both add a layer's weights to the tables as their kernel reads them. They return what to add to each bias.
std::vector<int64_t> add_panels(KernelBuilder& builder, const ls_weights& weights, Arithmetic arithmetic,
                                Product& parameters);
std::vector<int64_t> add_filters(KernelBuilder& builder, const ls_weights& weights, Product& parameters);

}  // namespace layerscope::opencl
