#include "engine/stepped/numbers.h"

#include <layerscope/arithmetic.h>
#include <layerscope/weights.h>

#include "engine/plan/program.h"

namespace layerscope::stepped {
namespace {

/// For each padded position along an axis, the position that it shows, or −1.
std::vector<int64_t> padded_sources(const ls_window& window, int axis, int64_t size, const WindowAxis& along,
                                    const Border& border) {
  std::vector<int64_t> sources(along.input);
  for (int64_t position = 0; position < along.input; ++position) {
    if (border.transposed) {
      const int64_t spread = position - (along.reach() - 1) + window.pad_begin[axis];
      const int64_t stride = window.stride[axis];
      sources[position] = spread % stride == 0 ? kit::padded_position(LS_PAD_ZERO, spread / stride, size) : -1;
    } else {
      sources[position] = kit::padded_position(border.padding, position - window.pad_begin[axis], size);
    }
  }
  return sources;
}

}  // namespace

const StoredTensor& stored_tensor(const Executor& executor, int tensor) {
  return executor.plan().program->tensors[tensor].stored;
}

Tensor read_tensor(const Executor& executor, int tensor, bool as_codes) {
  StoredTensor stored = stored_tensor(executor, tensor);
  if (as_codes) std::ranges::fill(stored.format.scales, 1.0F);
  return {stored.shape, stored.to_row_major(stored.decode(executor.stored_data(tensor)))};
}

std::vector<float> unpacked(const ls_weights& weights) {
  std::vector<float> values(weights.rows * weights.columns);
  for (int64_t row = 0; row < weights.rows; ++row) kit::unpack_row(weights, row, &values[row * weights.columns]);
  return values;
}

float scaled(const ls_product& product, int64_t row, double sum) {
  if (!kit::has_codes(product.weights)) return static_cast<float>(sum) + product.offset[row];
  return static_cast<float>(sum + product.bias[row]) * product.multiplier[row] + product.offset[row];
}

float rounded(const ls_format& format, int64_t channel, float value, bool by_division) {
  uint32_t element = 0;
  kit::encode(format, &element, 0, channel, value, by_division ? kit::Scaling::Divide : kit::Scaling::Multiply);
  return kit::decode(format, &element, 0, channel);
}

std::vector<float> repeated_to(const Tensor& tensor, const Shape& shape) {
  std::vector<float> values(element_count(shape));
  for (int64_t element = 0; element < std::ssize(values); ++element) {
    int64_t source = 0;
    int64_t stride = 1;
    int64_t rest = element;
    for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
      source += rest % tensor.shape[axis] * stride;
      stride *= tensor.shape[axis];
    }
    values[element] = tensor.values[source];
  }
  return values;
}

std::vector<float> padded(const Tensor& maps, const ls_window& window, const std::array<WindowAxis, 3>& axes,
                          const Border& border) {
  std::array<int64_t, 3> sizes{1, 1, 1};
  std::copy_backward(maps.shape.begin() + 2, maps.shape.end(), sizes.end());
  std::array<std::vector<int64_t>, 3> sources;
  for (int axis = 0; axis < 3; ++axis) sources[axis] = padded_sources(window, axis, sizes[axis], axes[axis], border);

  std::vector<float> values;
  for (int64_t map = 0; map < maps.shape[0] * maps.shape[1]; ++map) {
    for (const int64_t z : sources[0]) {
      for (const int64_t y : sources[1]) {
        for (const int64_t x : sources[2]) {
          const bool outside = z < 0 || y < 0 || x < 0;
          values.push_back(outside ? border.fill : maps.values[((map * sizes[0] + z) * sizes[1] + y) * sizes[2] + x]);
        }
      }
    }
  }
  return values;
}

}  // namespace layerscope::stepped
