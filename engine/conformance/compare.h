#pragma once

#include <string>

#include "engine/conformance/problem.h"

namespace layerscope::conformance {

/// The distance between neighbouring numbers of a tensor's format, around `value`.
float step_at(const ls_tensor& tensor, int64_t position, float value);

/// How `actual` departs from the reference's elements of a tensor; empty if it is within the tensor's tolerance.
std::string disagreement(const Problem& problem, int tensor, const Elements& actual);

/// Whether the reference's elements can show a fault: they are neither mostly the same nor mostly saturated.
bool is_telling(const Problem& problem, int tensor);

}  // namespace layerscope::conformance
