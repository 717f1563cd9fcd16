#include "engine/plan/lowered_product.h"

#include <layerscope/tensor_layout.h>
#include <layerscope/weights.h>

#include <cmath>
#include <limits>

#include "engine/quantize/fixed_point.h"

namespace layerscope {
namespace {

constexpr float kUnbounded = std::numeric_limits<float>::infinity();

bool keeps_given_codes(const ProductOperands& operands) {
  return keeps_given_codes(operands.weights, operands.precision);
}

/// A depthwise row reads one channel, so that channel's scale goes into its multiplier and no weight moves.
bool one_channel_a_row(const ProductOperands& operands) { return operands.weights.tensor->shape[1] == 1; }

ls_weights describe(const PackedWeights& packed, const Tensor& tensor) {
  return {packed.bits == 1 ? LS_WEIGHTS_SIGN : LS_WEIGHTS_INTEGER,
          packed.bits,
          tensor.shape[0],
          std::ssize(tensor.values) / tensor.shape[0],
          packed.codes.data(),
          packed.zeros.empty() ? nullptr : packed.zeros.data()};
}

/// The real numbers that codes stand for, which may have taken in a scale for each input channel.
std::vector<float> real_weights(const ProductOperands& operands, const PackedWeights& packed,
                                const std::vector<float>& channel_scales = {}) {
  const Tensor& tensor = *operands.weights.tensor;
  const ls_weights weights = describe(packed, tensor);
  const std::vector<float> input_scales = for_each_column(tensor, operands.groups, channel_scales, 1);
  std::vector<float> values(tensor.values.size());
  std::vector<int32_t> codes(weights.columns);
  for (int64_t row = 0; row < weights.rows; ++row) {
    kit::unpack_row(weights, row, codes.data());
    const float* folded = &input_scales[row / (weights.rows / operands.groups) * weights.columns];
    for (int64_t column = 0; column < weights.columns; ++column) {
      values[row * weights.columns + column] = static_cast<float>(codes[column]) * packed.scales[row] / folded[column];
    }
  }
  return values;
}

/// Floats multiply by real numbers, so weights that were fitted with any input's scales serve.
bool float_product_is_fitted(const ProductOperands& operands) {
  if (!operands.fitted || !operands.precision.weights.has_codes()) return false;
  WeightGrid grid = grid_of(*operands.weights.tensor, operands.precision, Format());
  grid.input_scales = operands.fitted->grid.input_scales;
  return grid == operands.fitted->grid;
}

int64_t stored_bytes(const ProductOperands& operands, int bits, bool has_scales) {
  const Tensor& weights = *operands.weights.tensor;
  const int64_t scales = has_scales && !operands.precision.power_of_two ? weights.shape[0] : 0;
  return (std::ssize(weights.values) * bits + 7) / 8 + (scales + std::ssize(operands.bias)) * int64_t{sizeof(float)};
}

template <typename Round>
const uint16_t* keep_rounded(const std::vector<float>& values, Round round, LoweredOperation& owner) {
  std::vector<uint16_t> halves(values.size() + 2);
  std::ranges::transform(values, halves.begin(), round);
  return owner.keep(std::move(halves)).data();
}

ls_product float_product(const ProductOperands& operands, LoweredOperation& owner) {
  const Tensor& tensor = *operands.weights.tensor;
  const NumberType& type = operands.precision.weights;
  const int64_t rows = tensor.shape[0];
  ls_weights weights{LS_WEIGHTS_F32, 32, rows, std::ssize(tensor.values) / rows, tensor.values.data()};
  std::vector<float> offsets = operands.bias.empty() ? std::vector<float>(rows) : operands.bias;
  const PackedWeights* codes = nullptr;
  if (type.kind == NumberType::Kind::BFloat16) {
    const auto round = [](float value) { return kit::float_to_bf16(value); };
    weights = {LS_WEIGHTS_BF16, 16, rows, weights.columns, keep_rounded(tensor.values, round, owner)};
  } else if (type.kind == NumberType::Kind::Float16) {
    weights = {LS_WEIGHTS_F16, 16, rows, weights.columns, keep_rounded(tensor.values, kit::float_to_f16, owner)};
  } else if (float_product_is_fitted(operands)) {
    const FittedWeights& fitted = *owner.keep(operands.fitted);
    weights.data = owner.keep(real_weights(operands, fitted.packed, fitted.grid.input_scales)).data();
    if (fitted.grid.input_scales.empty()) codes = &fitted.packed;
    std::ranges::transform(offsets, operands.fitted->packed.mean_errors, offsets.begin(), std::plus());
  } else if (keeps_given_codes(operands)) {
    codes = &owner.keep(pack_given_weights(operands.weights));
  } else if (type.has_codes()) {
    codes = &owner.keep(round_weights(tensor, operands.groups, grid_of(tensor, operands.precision, Format()), {}));
    weights.data = owner.keep(real_weights(operands, *codes)).data();
  } else if (type.is_integer()) {
    weights.data = owner.keep(snap_weights(tensor, grid_of(tensor, operands.precision, Format()))).data();
  }
  const int bits = keeps_given_codes(operands) ? operands.weights.given_format.bits : type.bits;
  owner.weight_bytes += stored_bytes(operands, bits, type.is_integer());
  owner.products.push_back(codes != nullptr ? ProductTerms{describe(*codes, tensor), codes->scales, offsets}
                                            : ProductTerms{weights, {}, offsets});
  return {.weights = weights, .offset = owner.keep(std::move(offsets)).data()};
}

/// Its result is in steps of `unit`'s scales, or in real units without one.
ls_product integer_product(const ProductOperands& operands, const Format* unit, LoweredOperation& owner) {
  const Tensor& tensor = *operands.weights.tensor;
  const int64_t rows = tensor.shape[0];
  const bool folds_scales = operands.input.per_channel() && !one_channel_a_row(operands);
  const PackedWeights& packed = *owner.keep(integer_weights(operands));
  owner.weight_bytes += stored_bytes(operands, packed.bits, true) + std::ssize(packed.zeros) * int64_t{sizeof(int32_t)};

  std::vector<int32_t> biases(rows);
  std::vector<float> multipliers(rows);
  std::vector<float> offsets(rows);
  std::vector<float> real_biases(rows);
  for (int64_t row = 0; row < rows; ++row) {
    const float input_scale = folds_scales ? 1 : operands.input.scale(row / (rows / operands.groups));
    const float sum_scale = input_scale * packed.scales[row];
    const float output_scale = unit != nullptr ? unit->scale(row) : 1;
    const float bias = (operands.bias.empty() ? 0 : operands.bias[row]) + packed.mean_errors[row];
    real_biases[row] = bias;
    const float steps = std::nearbyint(bias / sum_scale);
    biases[row] = std::abs(steps) <= kLargestIntegerBias ? static_cast<int32_t>(steps) : 0;
    multipliers[row] = sum_scale / output_scale;
    // With few bits a step of the sum is coarse, and what rounding takes from the bias would show.
    offsets[row] = (bias - static_cast<float>(biases[row]) * sum_scale) / output_scale;
  }
  owner.products.push_back({describe(packed, tensor), packed.scales, std::move(real_biases), folds_scales});
  return {describe(packed, tensor), owner.keep(std::move(biases)).data(), owner.keep(std::move(multipliers)).data(),
          owner.keep(std::move(offsets)).data()};
}

/// Clamping is left to the bounds.
ls_activation activation_before_bounds(const ProductEnding& ending) {
  const Format& output = ending.output;
  const bool coarse = output.encoding == Encoding::BFloat16 || (output.has_codes() && output.bits <= 8);
  if (ending.activation.kind == Activation::Kind::Silu && coarse) return {LS_COARSE_SILU};
  return describe(ending.activation.kind == Activation::Kind::Clamp ? Activation() : ending.activation);
}

ls_epilogue epilogue_of(const ProductEnding& ending, int64_t rows, bool in_output_steps, LoweredOperation& owner) {
  const Format& output = ending.output;
  const bool clamps = ending.activation.kind == Activation::Kind::Clamp;
  std::vector<float> residual_multipliers(rows);
  std::vector<float> output_multipliers(rows);
  std::vector<float> lows(rows);
  std::vector<float> highs(rows);
  for (int64_t row = 0; row < rows; ++row) {
    const float scale = output.has_codes() ? output.scale(row) : 1;
    const float residual_scale = ending.residual && ending.residual->has_codes() ? ending.residual->scale(row) : 1;
    residual_multipliers[row] = in_output_steps ? residual_scale / scale : residual_scale;
    output_multipliers[row] = 1 / scale;
    lows[row] = clamps ? ending.activation.alpha / scale : -kUnbounded;
    highs[row] = clamps ? ending.activation.beta / scale : kUnbounded;
    if (output.encoding != Encoding::Integer) continue;
    for (float* bound : {&lows[row], &highs[row]}) {
      *bound = std::clamp(*bound, static_cast<float>(output.lowest - output.zero(row)),
                          static_cast<float>(output.highest - output.zero(row)));
    }
  }
  return {ending.residual != nullptr ? owner.keep(std::move(residual_multipliers)).data() : nullptr,
          activation_before_bounds(ending),
          output.has_codes() && !in_output_steps ? owner.keep(std::move(output_multipliers)).data() : nullptr,
          owner.keep(std::move(lows)).data(), owner.keep(std::move(highs)).data()};
}

}  // namespace

bool is_integer_product(const ProductOperands& operands) {
  if (!operands.input.has_codes() || !operands.precision.weights.has_codes() ||
      !operands.precision.activations.has_codes()) {
    return false;
  }
  if (!operands.input.per_channel()) return true;
  const bool is_unscaled = std::ranges::all_of(operands.input.scales, [](float scale) { return scale == 1; });
  return operands.input.axis == operands.summed_axis &&
         (one_channel_a_row(operands) || !keeps_given_codes(operands) || is_unscaled);
}

std::shared_ptr<const PackedWeights> integer_weights(const ProductOperands& operands) {
  if (keeps_given_codes(operands)) return std::make_shared<const PackedWeights>(pack_given_weights(operands.weights));
  const Tensor& tensor = *operands.weights.tensor;
  const WeightGrid grid = grid_of(tensor, operands.precision, operands.input);
  if (operands.fitted && operands.fitted->grid == grid) return {operands.fitted, &operands.fitted->packed};
  return std::make_shared<const PackedWeights>(round_weights(tensor, operands.groups, grid, operands.input_means));
}

ls_product lower_product(const ProductOperands& operands, LoweredOperation& owner) {
  return is_integer_product(operands) ? integer_product(operands, nullptr, owner) : float_product(operands, owner);
}

std::pair<ls_product, ls_epilogue> lower_with_epilogue(const ProductOperands& operands, const ProductEnding& ending,
                                                       LoweredOperation& owner) {
  const Activation::Kind activation = ending.activation.kind;
  const bool in_output_steps = is_integer_product(operands) && ending.output.has_codes() &&
                               (activation == Activation::Kind::None || activation == Activation::Kind::Clamp);
  return {in_output_steps ? integer_product(operands, &ending.output, owner) : lower_product(operands, owner),
          epilogue_of(ending, operands.weights.tensor->shape[0], in_output_steps, owner)};
}

}  // namespace layerscope
