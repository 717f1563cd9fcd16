#pragma once

#include <layerscope/plugin.h>

#include <vector>

#include "engine/execute/executor.h"
#include "engine/plan/stored_tensor.h"
#include "engine/simulate/workload.h"

/// Between the engine's stored tensors and the plain numbers that machines take.
namespace layerscope::stepped {

const StoredTensor& stored_tensor(const Executor& executor, int tensor);

/// Row-major real numbers, or with `as_codes`, code − zero for a tensor that has codes.
Tensor read_tensor(const Executor& executor, int tensor, bool as_codes);

/// Code − zero, or the floats, row after row.
std::vector<float> unpacked(const ls_weights& weights);

/// The product's result for one row, from the sum of its terms.
float scaled(const ls_product& product, int64_t row, double sum);

/// The real number that `value` becomes in the format.
float rounded(const ls_format& format, int64_t channel, float value, bool by_division = false);

/// For each element in row-major order, its index along `axis`.
class AxisIndex {
 public:
  AxisIndex(const Shape& shape, int axis)
      : size_(shape[axis]), stride_(element_count(std::span(shape).subspan(axis + 1))) {}
  int64_t operator()(int64_t element) const { return element / stride_ % size_; }

 private:
  int64_t size_;
  int64_t stride_;
};

/// Repeats axes of size 1 until the tensor has that shape, which is of its rank.
std::vector<float> repeated_to(const Tensor& tensor, const Shape& shape);

struct Border {
  ls_padding padding = LS_PAD_ZERO;
  bool transposed = false;
  float fill = 0;
};

/// The maps of [batch, channel, spatial axes…] at the sizes that `axes` give.
std::vector<float> padded(const Tensor& maps, const ls_window& window, const std::array<WindowAxis, 3>& axes,
                          const Border& border);

}  // namespace layerscope::stepped
