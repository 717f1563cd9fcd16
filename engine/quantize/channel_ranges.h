#pragma once

#include "engine/quantize/activation_format.h"

namespace layerscope {

/// A range for each channel, or `whole` alone where that serves the readers about as well.
///
/// A channel's range is first as tight as unseen samples allow. It is then widened where that evens out the columns of
/// the readers' weights, into which the scales fold. This is cross-layer equalisation, but it moves no weight and so
/// works through any activation function.
std::vector<ValueRange> choose_channel_ranges(const ChannelStatistics& statistics, const FormatRequest& request,
                                              ValueRange whole);

}  // namespace layerscope
