#include "engine/conformance/compare.h"

#include <layerscope/tensor_layout.h>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace layerscope::conformance {
namespace {

std::string index_text(const ls_tensor& tensor, int64_t position) {
  std::string text;
  for (int axis = 0; axis < tensor.rank; ++axis) {
    text += axis == 0 ? "[" : ", ";
    text += std::to_string(position / kit::size_of_axes(tensor, axis + 1, tensor.rank) % tensor.shape[axis]);
  }
  return text + "]";
}

}  // namespace

float step_at(const ls_tensor& tensor, int64_t position, float value) {
  const ls_format& format = tensor.format;
  if (kit::has_codes(format))
    return kit::scale_of(format, channel_at(tensor, position)) * (kit::is_sign(format) ? 2.0F : 1.0F);
  if (format.element == LS_F16) return std::max(std::abs(value) * 0x1p-10F, 0x1p-24F);
  return std::abs(value) * (format.element == LS_BF16 ? 0x1p-7F : 0x1p-23F);
}

std::string disagreement(const Problem& problem, int tensor, const Elements& actual) {
  const ls_tensor& described = problem.tensors[tensor];
  const Elements& expected = problem.elements[tensor];
  const float tolerance = problem.tolerances[tensor];
  std::vector<int64_t> wrong;
  std::vector<int64_t> tipped;  // within tolerance before encoding, but perhaps on the other side of a rounding point
  for (int64_t position = 0; position < std::ssize(expected); ++position) {
    const float wanted = expected[position];
    const float given = actual.at(position);
    if (given == wanted || (std::isnan(given) && std::isnan(wanted))) continue;
    const float unit =
        kit::has_codes(described.format) ? kit::scale_of(described.format, channel_at(described, position)) : 1;
    const float distance = std::abs(given - wanted) * unit;
    if (tolerance > 0 && distance <= tolerance) continue;
    const bool neighbours = tolerance > 0 && distance <= tolerance + step_at(described, position, wanted);
    (neighbours ? tipped : wrong).push_back(position);
  }
  // Chance tips a few results over; wrong rounding tips half of them.
  if (wrong.empty() && tipped.size() > 2 + expected.size() / 8) wrong = tipped;
  if (wrong.empty()) return {};
  std::ostringstream out;
  out.precision(9);
  out << wrong.size() << " of " << expected.size() << " elements differ, first " << index_text(described, wrong[0])
      << ": " << actual[wrong[0]] << " for " << expected[wrong[0]] << " (tolerance " << tolerance << ")";
  return out.str();
}

bool is_telling(const Problem& problem, int tensor) {
  const ls_format& format = problem.tensors[tensor].format;
  Elements elements = problem.elements[tensor];
  const auto count = static_cast<double>(elements.size());
  std::erase_if(elements, [&](float element) {
    const bool can_saturate = kit::has_codes(format) && format.highest - format.lowest > 3;
    return !std::isfinite(element) || (can_saturate && (element == static_cast<float>(format.lowest) ||
                                                        element == static_cast<float>(format.highest)));
  });
  if (static_cast<double>(elements.size()) < 0.25 * count) return false;
  // A value that most elements have is their median.
  const auto middle = elements.begin() + std::ssize(elements) / 2;
  std::ranges::nth_element(elements, middle);
  return elements.size() == 1 || static_cast<double>(std::ranges::count(elements, *middle)) < 0.9 * count;
}

}  // namespace layerscope::conformance
