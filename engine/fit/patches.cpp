#include "engine/fit/patches.h"

#include <layerscope/tensor_layout.h>

#include <numeric>
#include <utility>

#include "engine/platform/parallel.h"

namespace layerscope {
namespace {

constexpr int64_t kPadding = -1;

/// Reads all the channels at one position of a tensor.
class PixelReader {
 public:
  PixelReader(const StoredTensor& stored, int channel_axis)
      : stored_(stored), tensor_(stored.describe()), strides_(kit::strides(tensor_)), axis_(channel_axis) {
    const bool along_channels = !stored.format.per_channel() || stored.format.axis == axis_;
    for (int64_t channel = 0; channel < channels() && tensor_.format.element == LS_U8 && along_channels; ++channel) {
      scales_.push_back(stored.format.scale(channel));
      zeros_.push_back(stored.format.zero(channel));
    }
  }

  int64_t channels() const { return stored_.shape[axis_]; }

  /// `position` has an index for every axis; that of the channels is 0. Values go to every `step`-th place of `out`.
  void read(const void* data, const Shape& position, float* out, int64_t step) const {
    const int64_t first = std::inner_product(position.begin(), position.end(), strides_.begin(), int64_t{0});
    const int64_t stride = strides_[axis_];
    const int64_t count = channels();
    if (tensor_.format.element == LS_F32) {
      const float* values = static_cast<const float*>(data) + first;
      for (int64_t channel = 0; channel < count; ++channel) out[channel * step] = values[channel * stride];
    } else if (!scales_.empty()) {
      const uint8_t* codes = static_cast<const uint8_t*>(data) + first;
      for (int64_t channel = 0; channel < count; ++channel) {
        out[channel * step] = static_cast<float>(codes[channel * stride] - zeros_[channel]) * scales_[channel];
      }
    } else {
      const int scaled_axis = stored_.format.axis;
      for (int64_t channel = 0; channel < count; ++channel) {
        out[channel * step] = kit::decode(tensor_.format, data, first + channel * stride,
                                          scaled_axis == axis_ ? channel : position[scaled_axis]);
      }
    }
  }

 private:
  const StoredTensor& stored_;
  ls_tensor tensor_;
  kit::Strides strides_;
  int axis_;
  std::vector<float> scales_;  ///< only for bytes
  std::vector<int32_t> zeros_;
};

/// The indices of the `number`-th element of a shape.
void unravel(int64_t number, const Shape& shape, Shape& indices) {
  for (size_t axis = shape.size(); axis-- > 0; number /= shape[axis]) indices[axis] = number % shape[axis];
}

int64_t padded_index(int64_t index, int64_t size, op::Padding padding) {
  if (index >= 0 && index < size) return index;
  if (padding == op::Padding::Zero) return kPadding;
  if (padding == op::Padding::Reflect) index = index < 0 ? -index : 2 * (size - 1) - index;
  return std::clamp<int64_t>(index, 0, size - 1);
}

void read_window(const op::Convolution& convolution, const Shape& input_shape, const PixelReader& reader,
                 const void* data, const Shape& output, float* out) {
  const op::Window& window = convolution.window;
  const int64_t taps = element_count(window.kernel);
  Shape tap(window.kernel.size());
  Shape position = output;
  for (int64_t number = 0; number < taps; ++number) {
    unravel(number, window.kernel, tap);
    for (size_t axis = 0; axis < tap.size(); ++axis) {
      const int64_t index = output[axis + 2] * window.stride[axis] + tap[axis] * window.dilation[axis];
      position[axis + 2] = padded_index(index - window.pad_begin[axis], input_shape[axis + 2], convolution.padding);
    }
    if (std::ranges::count(position, kPadding) == 0) reader.read(data, position, out + number, taps);
  }
}

/// A step that scatters consecutive numbers over all of 0 … size − 1.
int64_t scattering_step(int64_t size) {
  constexpr double kGoldenSection = 0.6180339887;
  auto step = static_cast<int64_t>(static_cast<double>(size) * kGoldenSection);
  while (std::gcd(step, size) != 1) ++step;
  return step;
}

}  // namespace

Patches take_patches(const Graph& graph, const Layer& layer, const Sweep& sweep, size_t samples, int64_t wanted,
                     int threads) {
  const auto* convolution = std::get_if<op::Convolution>(&layer.operation);
  Shape positions = graph.shape(layer.outputs[0]);
  const int channel_axis = convolution != nullptr ? 1 : static_cast<int>(positions.size()) - 1;
  const int64_t outputs = std::exchange(positions[channel_axis], 1);
  const int64_t position_count = element_count(positions);
  const int64_t per_sample = std::min<int64_t>(position_count, (wanted + samples - 1) / samples);
  const int64_t step = scattering_step(position_count);

  const PixelReader input(sweep.input(0), channel_axis);
  const bool has_residual = layer.inputs.size() > 1;
  const PixelReader residual(sweep.input(has_residual ? 1 : 0), channel_axis);
  const int64_t columns = input.channels() * (convolution != nullptr ? element_count(convolution->window.kernel) : 1);

  Patches patches{per_sample * static_cast<int64_t>(samples)};
  patches.inputs.resize(patches.count * columns);
  patches.residuals.resize(has_residual ? patches.count * outputs : 0);
  in_parallel(samples, threads, [&](size_t sample) {
    Shape position(positions.size());
    const void* data = sweep.input_data(0, sample);
    for (int64_t row = per_sample * sample; row < per_sample * (sample + 1); ++row) {
      unravel(row * step % position_count, positions, position);
      float* out = &patches.inputs[row * columns];
      if (convolution != nullptr) {
        read_window(*convolution, sweep.input(0).shape, input, data, position, out);
      } else {
        input.read(data, position, out, 1);
      }
      if (has_residual) residual.read(sweep.input_data(1, sample), position, &patches.residuals[row * outputs], 1);
    }
  });
  return patches;
}

}  // namespace layerscope
