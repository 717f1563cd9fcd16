#pragma once

#include <span>

namespace layerscope {

/// Signal-to-quantisation-noise ratio in decibels; infinite where the two are equal.
double sqnr_db(std::span<const float> exact, std::span<const float> approximate);

/// 1 where both are all zeros.
double cosine_similarity(std::span<const float> left, std::span<const float> right);

}  // namespace layerscope
