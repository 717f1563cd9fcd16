#include "base/vector_math.h"

#include <layerscope/activations.h>

namespace layerscope::cpu {

void activate(const ls_activation& activation, const float* from, float* to, int64_t count) {
  if (activation.kind == LS_IDENTITY && from == to) return;
  kit::with_activation<VectorMath>(activation, [=](auto function) {
    generate(to, count, [=](int64_t index) { return function(load(from + index)); });
  });
}

}  // namespace layerscope::cpu
