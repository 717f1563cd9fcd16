#include "product/sign_borders.h"

namespace layerscope::cpu {
namespace {

/// [tap][output channel], over the input channels.
std::vector<int32_t> tap_sums_of(const Convolution& convolution) {
  const int64_t taps = convolution.taps();
  std::vector<int32_t> sums(taps * convolution.outputs);
  std::vector<int32_t> row(convolution.product.weights.columns);
  for (int64_t output = 0; output < convolution.outputs; ++output) {
    kit::unpack_row(convolution.product.weights, output, row.data());
    for (int64_t tap = 0; tap < taps; ++tap) {
      int32_t sum = 0;
      for (int64_t column = tap; column < std::ssize(row); column += taps) sum += row[column];
      sums[tap * convolution.outputs + output] = sum;
    }
  }
  return sums;
}

}  // namespace

SignBorders::Kinds::Kinds(const WindowAxis& axis) : taps_inside{std::vector<bool>(axis.taps.size(), true)} {
  for (int64_t output = 0; output < axis.outputs; ++output) {
    std::vector<bool> inside;
    for (const WindowAxis::Tap& tap : axis.taps) {
      const int64_t position = axis.origin + output * axis.stride + tap.offset;
      inside.push_back(position >= 0 && position < axis.input);
    }
    of_output.push_back(static_cast<int32_t>(std::ranges::find(taps_inside, inside) - taps_inside.begin()));
    if (of_output.back() == std::ssize(taps_inside)) taps_inside.push_back(std::move(inside));
  }
}

SignBorders::SignBorders(const Convolution& convolution)
    : kinds_{Kinds(convolution.axes[0]), Kinds(convolution.axes[1]), Kinds(convolution.axes[2])},
      outputs_(convolution.outputs),
      corrections_(border_of(std::ssize(kinds_[0].taps_inside), 0, 0) * outputs_) {
  const std::vector<int32_t> tap_sums = tap_sums_of(convolution);
  const auto& [depth, height, width] = convolution.axes;
  int32_t* correction = corrections_.data();
  for (const std::vector<bool>& planes : kinds_[0].taps_inside) {
    for (const std::vector<bool>& lines : kinds_[1].taps_inside) {
      for (const std::vector<bool>& columns : kinds_[2].taps_inside) {
        for (size_t order = 0; order < planes.size() * lines.size() * columns.size(); ++order) {
          const size_t z = order / columns.size() / lines.size();
          const size_t y = order / columns.size() % lines.size();
          const size_t x = order % columns.size();
          if (planes[z] && lines[y] && columns[x]) continue;
          const int64_t tap =
              (depth.taps[z].index * height.kernel + height.taps[y].index) * width.kernel + width.taps[x].index;
          std::transform(correction, correction + outputs_, &tap_sums[tap * outputs_], correction, std::plus());
        }
        correction += outputs_;
      }
    }
  }
}

void SignBorders::correct(const Band& band, int64_t first, int64_t pixels, const Panel& panel, uint32_t* sums) const {
  const auto width = std::ssize(kinds_[2].of_output);
  int64_t row = band.first_row + first / width;
  int64_t column = first % width;
  for (int64_t pixel = 0; pixel < pixels; ++pixel, ++column) {
    if (column == width) {
      column = 0;
      ++row;
    }
    const int64_t border =
        border_of(kinds_[0].of_output[band.plane], kinds_[1].of_output[row], kinds_[2].of_output[column]);
    if (border == 0) continue;
    auto* own = reinterpret_cast<int32_t*>(sums) + pixel * panel.padded_width();
    const int32_t* weights = &corrections_[border * outputs_ + panel.channel];
    generate(own, panel.padded_width(), [=](int64_t index) { return load(own + index) + load(weights + index); });
  }
}

}  // namespace layerscope::cpu
