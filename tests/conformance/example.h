#pragma once

#include <algorithm>
#include <cmath>

#include "engine/conformance/harness.h"

namespace layerscope::conformance {

/// One layer with literal data, for the reference plugin.
class Example : public Problem {
 public:
  int floats(const Sizes& shape, const Elements& given) { return add_tensor(shape, {LS_F32}, given); }
  ls_format bytes(float scale, int32_t zero) { return codes(LS_U8, 0, 255, {scale}, {zero}); }

  /// The elements of each output, of which the first has `format`.
  std::vector<Elements> results(const ls_layer& layer, const std::vector<int32_t>& inputs,
                                const std::vector<Sizes>& shapes, const ls_format& format = {LS_F32}) {
    std::vector<int32_t> outputs(shapes.size());
    for (size_t index = 0; index < shapes.size(); ++index)
      outputs[index] = add_tensor(shapes[index], index == 0 ? format : ls_format{LS_F32});
    layers.clear();
    add_layer(layer, inputs, outputs);
    const std::vector<Elements> all = run_layers(reference_plugin(), *this).elements;
    return {all.begin() + outputs[0], all.end()};
  }

  Elements result(const ls_layer& layer, const std::vector<int32_t>& inputs, const Sizes& shape,
                  const ls_format& format = {LS_F32}) {
    return results(layer, inputs, {shape}, format)[0];
  }
};

/// A window along the last axis alone.
inline ls_window line_window(int kernel, int stride, int dilation, int pad_begin, int pad_end) {
  return {{1, 1, kernel}, {1, 1, stride}, {1, 1, dilation}, {0, 0, pad_begin}, {0, 0, pad_end}};
}

inline bool nearly_equal(const Elements& given, const Elements& wanted) {
  return std::ranges::equal(given, wanted, [](float a, float b) { return std::abs(a - b) < 2e-6F; });
}

}  // namespace layerscope::conformance
