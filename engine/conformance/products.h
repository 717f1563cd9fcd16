#pragma once

#include <optional>

#include "engine/conformance/generator.h"

/// Random weights and epilogues.
namespace layerscope::conformance {

struct RandomProduct {
  ls_product product;
  /// The largest sums of |weight| and of weight², under the root, over a row; in units of the decoded input.
  float absolute_sum = 0;
  float norm = 0;
  bool exact = false;
};

/// Weights for an input in `format` with `elements`, scaled so that results are a few units in size. Extreme ones are
/// integers that lie nearly all at one end of their range.
RandomProduct random_product(Generator& generator, const ls_format& format, const Elements& elements, int64_t rows,
                             int64_t columns, bool extreme = false);

/// An input whose codes lie nearly all at the end that is furthest from the zero point.
int extreme_input(Generator& generator, const Sizes& shape);

/// An input as a ReLU leaves it: a few of its values, most, or all of them are zero.
int rectified_input(Generator& generator, const Sizes& shape, int channel_axis);

struct WeightedOptions {
  bool extreme = false;
  /// A tensor of the output's shape to add. Without one, some layers get a new input for that.
  std::optional<int32_t> residual;
};

/// Completes a convolution or dense layer on `input` with weights, perhaps a residual, an activation and an output
/// format, and adds it.
int finish_weighted(Generator& generator, ls_layer layer, int input, const Sizes& shape, int64_t columns,
                    const WeightedOptions& options = {});

}  // namespace layerscope::conformance
