#include "engine/quantize/headroom.h"

#include "engine/quantize/fixed_point.h"
#include "engine/quantize/weight_rounding.h"

namespace layerscope {
namespace {

constexpr int kFixedBits = 16;
/// Processors add two products before the sum, and a spare bit keeps that pair from overflowing.
constexpr int kWidestOperand = 15;
/// Winograd's transforms grow inputs and sums fourfold, and weights ninefold.
constexpr int kWidestWinogradInput = 13;
constexpr int kWinogradSumGrowth = 4;
constexpr int kWinogradWeightGrowth = 9;
constexpr int kNarrowestInput = 8;

struct WeightSizes {
  float largest = 0;
  float largest_row_sum = 0;  ///< of magnitudes
  float columns = 0;
};

WeightSizes sizes_of(const Layer& layer) {
  const Tensor& weights = *weights_of(layer.operation)[0]->tensor;
  const size_t columns = weights.values.size() / weights.shape[0];
  WeightSizes sizes{.columns = static_cast<float>(columns)};
  for (size_t start = 0; start < weights.values.size(); start += columns) {
    const RowSummary row = summarise_row({&weights.values[start], columns});
    sizes.largest = std::max(sizes.largest, row.largest);
    sizes.largest_row_sum = std::max(sizes.largest_row_sum, row.mean_magnitude * sizes.columns);
  }
  return sizes;
}

double largest_sum(const Layer& layer) {
  return INT32_MAX / (suits_winograd(layer) ? kWinogradSumGrowth : 1) - kLargestIntegerBias;
}

}  // namespace

bool suits_winograd(const Layer& layer) {
  const auto* convolution = std::get_if<op::Convolution>(&layer.operation);
  if (convolution == nullptr || convolution->transposed || convolution->groups != 1) return false;
  const op::Window& window = convolution->window;
  return window.kernel == Shape{3, 3} && window.stride == Shape{1, 1} && window.dilation == Shape{1, 1};
}

int headroom_of(const Layer& layer, const Precision& precision) {
  if (precision.activations.kind != NumberType::Kind::Fixed16) return 0;
  if (precision.headroom) return *precision.headroom;
  const bool by_hand = precision.weight_fraction_bits || precision.activation_fraction_bits;
  if (by_hand || weights_of(layer.operation).size() != 1 || precision.weights != precision.activations) return 0;

  const WeightSizes sizes = sizes_of(layer);
  const double product = largest_sum(layer) * (sizes.largest > 0 ? sizes.largest / sizes.largest_row_sum : 1);
  // Inputs get the larger half: they need a margin, and their peaks stand out further than those of weights.
  const int bits = (std::ilogb(product) + 1) / 2 + 2;
  return kFixedBits - std::clamp(bits, kNarrowestInput, suits_winograd(layer) ? kWidestWinogradInput : kWidestOperand);
}

int weight_fraction_bits_within(const Layer& layer, int input_bits) {
  const WeightSizes sizes = sizes_of(layer);
  if (sizes.largest == 0) return kFixedBits - 1;
  const double largest =
      suits_winograd(layer) ? largest_code(kFixedBits) / kWinogradWeightGrowth - 1 : largest_code(kWidestOperand);
  // Rounding adds up to half a step to every weight.
  const double row_sum = std::max(1.0, std::ldexp(largest_sum(layer), 1 - input_bits) - sizes.columns / 2);
  return std::min(kMostFractionBits, std::ilogb(std::min(largest / sizes.largest, row_sum / sizes.largest_row_sum)));
}

}  // namespace layerscope
