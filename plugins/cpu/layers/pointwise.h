#pragma once

#include <layerscope/plugin.h>

#include <cstdint>

namespace layerscope::cpu {

/// Whether it takes a series or a division, and so several times as long as reading and writing an element.
inline bool is_costly(const ls_activation& activation) {
  return activation.kind >= LS_SIGMOID && activation.kind <= LS_RECIPROCAL;
}

/// For an element, as kItemWork counts.
inline int64_t work_of(const ls_activation& activation) { return is_costly(activation) ? 2 : 1; }

/// Writes activation(a ∘ b) for `count` pairs.
void combine(const ls_elementwise& layer, const float* a, const float* b, float* to, int64_t count);

}  // namespace layerscope::cpu
