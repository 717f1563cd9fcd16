#include "product.h"

#include <layerscope/activations.h>
#include <layerscope/weights.h>

#include <utility>

namespace layerscope::reference {

Product::Product(const ls_product& product, int64_t taps)
    : integer_(kit::has_codes(product.weights)),
      widened_(product.weights.encoding != LS_WEIGHTS_F32),
      taps_(taps),
      channels_(product.weights.columns / taps),
      weights_(product.weights.rows * product.weights.columns),
      bias_(copy_of(product.bias, product.weights.rows)),
      multiplier_(copy_of(product.multiplier, product.weights.rows)),
      offset_(copy_of(product.offset, product.weights.rows)) {
  std::vector<float> stored(product.weights.columns);
  for (int64_t row = 0; row < product.weights.rows; ++row) {
    kit::unpack_row(product.weights, row, stored.data());
    for (int64_t tap = 0; tap < taps; ++tap) {
      for (int64_t channel = 0; channel < channels_; ++channel) {
        weights_[(row * taps + tap) * channels_ + channel] = stored[channel * taps + tap];
      }
    }
  }
}

void Product::add(Sum& sum, int64_t row, int64_t tap, const float* factors) const {
  const float* weights = weights_.data() + (row * taps_ + tap) * channels_;
  if (integer_) {
    for (int64_t channel = 0; channel < channels_; ++channel) {
      sum.integer += static_cast<int64_t>(factors[channel]) * static_cast<int64_t>(weights[channel]);
    }
  } else {
    for (int64_t channel = 0; channel < channels_; ++channel) sum.real += double{factors[channel]} * weights[channel];
  }
}

float Product::finish(const Sum& sum, int64_t row) const {
  if (!integer_) return static_cast<float>(sum.real) + offset_[row];
  return static_cast<float>(sum.integer + bias_[row]) * multiplier_[row] + offset_[row];
}

float Product::apply(int64_t row, const float* factors) const {
  Sum sum;
  add(sum, row, 0, factors);
  return finish(sum, row);
}

WeightedKernel::WeightedKernel(const ls_problem& problem, const char* kernel_name, Product product,
                               const ls_epilogue& epilogue, int channel_axis)
    : LayerKernel(problem, kernel_name),
      product_(std::move(product)),
      channel_axis_(channel_axis),
      activation_(epilogue.activation) {
  const int64_t channels = output().size(channel_axis);
  if (inputs().size() > 1) residual_multiplier_ = copy_of(epilogue.residual_multiplier, channels);
  output_multiplier_ = copy_of(epilogue.output_multiplier, channels);
  low_ = copy_of(epilogue.low, channels);
  high_ = copy_of(epilogue.high, channels);
  output().store_in_steps();
  emulated = product_.is_widened();
  resident_bytes = product_.resident_bytes();
}

float WeightedKernel::result(const ls_buffers& buffers, int /*output*/, const Index& index) const {
  const int64_t channel = index[channel_axis_];
  float value = product_at(buffers, index);
  if (inputs().size() > 1) value += input(1).unscaled(buffers, index) * residual_multiplier_[channel];
  value = kit::activate(activation_, value);
  if (!output_multiplier_.empty()) value *= output_multiplier_[channel];
  if (std::isnan(value) && output().has_codes()) return low_[channel];
  return kit::Math<kit::ScalarMath>::clamp(value, low_[channel], high_[channel]);
}

}  // namespace layerscope::reference
