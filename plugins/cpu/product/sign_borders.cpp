#include "product/sign_borders.h"

namespace layerscope::cpu {
namespace {

bool is_inside(const WindowAxis& axis, int64_t output, int64_t offset) {
  const int64_t position = axis.origin + output * axis.stride + offset;
  return position >= 0 && position < axis.input;
}

bool window_is_inside(const WindowAxis& axis, int64_t output) {
  return is_inside(axis, output, 0) && is_inside(axis, output, axis.extent(1) - 1);
}

}  // namespace

SignBorders::SignBorders(const Convolution& convolution)
    : axes_(convolution.axes), outputs_(convolution.outputs), tap_sums_(convolution.taps() * outputs_) {
  const int64_t taps = convolution.taps();
  std::vector<int32_t> row(convolution.product.weights.columns);
  for (int64_t output = 0; output < outputs_; ++output) {
    kit::unpack_row(convolution.product.weights, output, row.data());
    for (int64_t tap = 0; tap < taps; ++tap) {
      int32_t sum = 0;
      for (int64_t column = tap; column < std::ssize(row); column += taps) sum += row[column];
      tap_sums_[tap * outputs_ + output] = sum;
    }
  }
}

void SignBorders::correct(const Band& band, int64_t first, int64_t pixels, const Panel& panel, uint32_t* sums) const {
  const auto& [depth, height, width] = axes_;
  int64_t row = band.first_row + first / width.outputs;
  int64_t column = first % width.outputs;
  for (int64_t pixel = 0; pixel < pixels; ++pixel, ++column) {
    if (column == width.outputs) {
      column = 0;
      ++row;
    }
    if (window_is_inside(width, column) && window_is_inside(height, row) && window_is_inside(depth, band.plane))
      continue;
    auto* own = reinterpret_cast<int32_t*>(sums) + pixel * panel.padded_width();
    for (const WindowAxis::Tap& z : depth.taps) {
      for (const WindowAxis::Tap& y : height.taps) {
        const bool line_inside = is_inside(depth, band.plane, z.offset) && is_inside(height, row, y.offset);
        for (const WindowAxis::Tap& x : width.taps) {
          if (line_inside && is_inside(width, column, x.offset)) continue;
          const int64_t tap = (z.index * height.kernel + y.index) * width.kernel + x.index;
          const int32_t* weights = &tap_sums_[tap * outputs_ + panel.channel];
          generate(own, panel.padded_width(), [=](int64_t index) { return load(own + index) + load(weights + index); });
        }
      }
    }
  }
}

}  // namespace layerscope::cpu
