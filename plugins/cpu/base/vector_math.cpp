#include "base/vector_math.h"

#include <layerscope/activations.h>

#include "base/interleaved.h"

namespace layerscope::cpu {
namespace {

/// Returns how many floats it did.
template <ls_activation_kind kKind>
HWY_FLATTEN int64_t activate_interleaved(const float* from, float* to, int64_t count) {
  int64_t done = 0;
  for (; done + kInterleaved * kLanes <= count; done += kInterleaved * kLanes) {
    const float* at = from + done;
    const FourFloats results = kit::Activator<kKind, InterleavedMath>()(
        {{load(at), load(at + kLanes), load(at + 2 * kLanes), load(at + 3 * kLanes)}});
#pragma GCC unroll 4
    for (int part = 0; part < kInterleaved; ++part) store(results.parts[part], to + done + part * kLanes);
  }
  return done;
}

/// For the long formulas that are common.
int64_t activate_most(ls_activation_kind kind, const float* from, float* to, int64_t count) {
  switch (kind) {
    case LS_SIGMOID:
      return activate_interleaved<LS_SIGMOID>(from, to, count);
    case LS_TANH:
      return activate_interleaved<LS_TANH>(from, to, count);
    case LS_SILU:
      return activate_interleaved<LS_SILU>(from, to, count);
    case LS_GELU:
      return activate_interleaved<LS_GELU>(from, to, count);
    case LS_EXP:
      return activate_interleaved<LS_EXP>(from, to, count);
    default:
      return 0;
  }
}

}  // namespace

void activate(const ls_activation& activation, const float* from, float* to, int64_t count) {
  if (activation.kind == LS_IDENTITY && from == to) return;
  const int64_t done = activate_most(activation.kind, from, to, count);
  if (done == count) return;
  kit::with_activation<VectorMath>(activation, [=](auto function) {
    generate(to + done, count - done, [=](int64_t index) { return function(load(from + done + index)); });
  });
}

}  // namespace layerscope::cpu
