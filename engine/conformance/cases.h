#pragma once

#include <vector>

#include "engine/conformance/generator.h"

namespace layerscope::conformance {

/// One kind of random problem.
struct CaseKind {
  const char* name;
  /// How many seeds a normal run tries.
  int count;
  void (*generate)(Generator& generator);
};

/// The four groups below.
std::vector<CaseKind> all_cases();

/// Convolution and pooling, alone and in the chains that kernels fuse.
std::vector<CaseKind> window_cases();
/// Dense layers, matrix products and recurrent cells.
std::vector<CaseKind> matrix_cases();
/// Element-wise layers, reductions and normalisations.
std::vector<CaseKind> arithmetic_cases();
/// Conversions and layers that move data.
std::vector<CaseKind> movement_cases();

}  // namespace layerscope::conformance
