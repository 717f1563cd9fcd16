#pragma once

#include <layerscope/plugin.h>

#include <vector>

#include "layer_kernel.h"

namespace layerscope::reference {

/// A running sum of products: exact for integers, and in double precision for floats.
struct Sum {
  int64_t integer = 0;
  double real = 0;
};

/// An ls_product. Integer weights and inputs travel as floats, which hold every code − zero exactly.
class Product {
 public:
  /// A row of a convolution is kept tap by tap, with the channels of a tap side by side.
  explicit Product(const ls_product& product, int64_t taps = 1);

  bool is_integer() const { return integer_; }
  /// Whether the weights are 16-bit floats or codes, which this widens.
  bool is_widened() const { return widened_; }
  int64_t resident_bytes() const { return std::ssize(weights_) * int64_t{sizeof(float)}; }
  int64_t channels() const { return channels_; }

  /// An element of `input` as `add` needs it.
  float factor(const ls_buffers& buffers, const Operand& input, const Index& index) const {
    return integer_ ? input.unscaled(buffers, index) : input.value(buffers, index);
  }

  /// Adds the products of `channels()` factors with one tap of a row.
  void add(Sum& sum, int64_t row, int64_t tap, const float* factors) const;
  float finish(const Sum& sum, int64_t row) const;

  /// The whole result for a row of one tap.
  float apply(int64_t row, const float* factors) const;

 private:
  bool integer_;
  bool widened_;
  int64_t taps_;
  int64_t channels_;
  std::vector<float> weights_;
  std::vector<int32_t> bias_;
  std::vector<float> multiplier_;
  std::vector<float> offset_;
};

/// What convolutions and dense layers share: a product, then an ls_epilogue along `channel_axis`.
class WeightedKernel : public LayerKernel {
 public:
  WeightedKernel(const ls_problem& problem, const char* kernel_name, Product product, const ls_epilogue& epilogue,
                 int channel_axis);

 protected:
  const Product& product() const { return product_; }
  /// The product for one output element.
  virtual float product_at(const ls_buffers& buffers, const Index& index) const = 0;

 private:
  float result(const ls_buffers& buffers, int output, const Index& index) const final;

  Product product_;
  int channel_axis_;
  ls_activation activation_;
  std::vector<float> residual_multiplier_;
  std::vector<float> output_multiplier_;
  std::vector<float> low_;
  std::vector<float> high_;
};

}  // namespace layerscope::reference
