#pragma once

#include <cstdint>
#include <span>

/// Weights for exact Winograd F(2×2, 3×3) on bytes. Each 3×3 kernel g becomes G·g·Gᵀ, with G's rows (1 0 0), (1 1 1),
/// (1 −1 1) and (0 0 1), and all sixteen entries must fit a byte. A row here is a run of such kernels.
namespace layerscope {

inline constexpr int kLargestTransformedCode = 127;

/// The largest magnitude among the transformed weights.
float largest_transformed(std::span<const float> row);

/// Moves codes towards zero, as few as it takes, until every transformed one fits.
void limit_transformed(std::span<int32_t> codes);

}  // namespace layerscope
