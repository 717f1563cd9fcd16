#pragma once

#include "engine/describe/layer_builder.h"

namespace layerscope::describe {

/// The input's 1 to 3 sizes after the batch and channel axes. Refuses an input of another rank.
Shape spatial_sizes(const LayerBuilder& layer);

/// One whole number of at least `least` for each spatial axis.
Shape per_axis(const LayerBuilder& layer, const std::string& key, int64_t least, const Json& fallback = nullptr);

/// One entry of "padding": a width for both ends, or [before, after].
std::pair<int64_t, int64_t> padding_widths(const Json& entry);

op::Padding padding_mode(const LayerBuilder& layer, const std::string& key);

/// Reads "kernel", "stride", "dilation" and "padding".
op::Window read_window(const LayerBuilder& layer, const Json& default_stride, bool transposed = false);

}  // namespace layerscope::describe
