#pragma once

#include <span>

namespace layerscope {

/// Signal-to-quantisation-noise ratio in decibels; infinite where the two are equal.
double sqnr_db(std::span<const float> exact, std::span<const float> approximate);

}  // namespace layerscope
