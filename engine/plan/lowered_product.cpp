#include "engine/plan/lowered_product.h"

#include <layerscope/tensor_layout.h>

#include <cmath>
#include <limits>

#include "engine/quantize/weight_rounding.h"

namespace layerscope {
namespace {

/// A bias past this joins after the multiplication, as a float. That keeps a dead filter's large bias right.
constexpr double kLargestIntegerBias = 1 << 24;
constexpr float kUnbounded = std::numeric_limits<float>::infinity();

bool keeps_given_codes(const ProductOperands& operands) {
  return already_within(operands.weights.given_format, operands.precision.weights) && !operands.precision.power_of_two;
}

/// A depthwise row reads one channel, so that channel's scale goes into its multiplier and no weight moves.
bool one_channel_a_row(const ProductOperands& operands) { return operands.weights.tensor->shape[1] == 1; }

bool is_integer_product(const ProductOperands& operands) {
  if (!operands.input.has_codes() || !operands.precision.weights.has_codes() ||
      !operands.precision.activations.has_codes()) {
    return false;
  }
  if (!operands.input.per_channel()) return true;
  return operands.input.axis == operands.summed_axis && (one_channel_a_row(operands) || !keeps_given_codes(operands));
}

RoundingRequest rounding_of(const ProductOperands& operands) {
  const Precision& precision = operands.precision;
  RoundingRequest request{precision.weights.bits, precision.weight_fraction_bits, operands.groups};
  if (precision.power_of_two && !request.fraction_bits) {
    request.fraction_bits = weight_fraction_bits_for(*operands.weights.tensor, request.bits);
  }
  return request;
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
  if (type.kind == NumberType::Kind::BFloat16) {
    const auto round = [](float value) { return kit::float_to_bf16(value); };
    weights = {LS_WEIGHTS_BF16, 16, rows, weights.columns, keep_rounded(tensor.values, round, owner)};
  } else if (type.kind == NumberType::Kind::Float16) {
    weights = {LS_WEIGHTS_F16, 16, rows, weights.columns, keep_rounded(tensor.values, kit::float_to_f16, owner)};
  } else if (type.is_integer() && !keeps_given_codes(operands)) {
    weights.data = owner.keep(snap_weights(tensor, rounding_of(operands))).data();
  }
  const int bits = keeps_given_codes(operands) ? operands.weights.given_format.bits : type.bits;
  owner.weight_bytes += stored_bytes(operands, bits, type.is_integer());
  return {.weights = weights,
          .offset = operands.bias.empty() ? owner.keep(std::vector<float>(rows)).data() : operands.bias.data()};
}

/// Its result is in steps of `unit`'s scales, or in real units without one.
ls_product integer_product(const ProductOperands& operands, const Format* unit, LoweredOperation& owner) {
  const Tensor& tensor = *operands.weights.tensor;
  const int64_t rows = tensor.shape[0];
  const bool folds_scales = operands.input.per_channel() && !one_channel_a_row(operands);
  RoundingRequest request = rounding_of(operands);
  request.input_means = operands.input_means;
  if (folds_scales) request.input_scales = operands.input.scales;
  const PackedWeights& packed =
      owner.keep(keeps_given_codes(operands) ? pack_given_weights(operands.weights) : round_weights(tensor, request));
  owner.weight_bytes += stored_bytes(operands, packed.bits, true) + std::ssize(packed.zeros) * int64_t{sizeof(int32_t)};

  std::vector<int32_t> biases(rows);
  std::vector<float> multipliers(rows);
  std::vector<float> offsets(rows);
  for (int64_t row = 0; row < rows; ++row) {
    const float input_scale = folds_scales ? 1 : operands.input.scale(row / (rows / operands.groups));
    const float sum_scale = input_scale * packed.scales[row];
    const float output_scale = unit != nullptr ? unit->scale(row) : 1;
    const float bias = (operands.bias.empty() ? 0 : operands.bias[row]) + packed.mean_errors[row];
    const float steps = std::nearbyint(bias / sum_scale);
    biases[row] = std::abs(steps) <= kLargestIntegerBias ? static_cast<int32_t>(steps) : 0;
    multipliers[row] = sum_scale / output_scale;
    // With few bits a step of the sum is coarse, and what rounding takes from the bias would show.
    offsets[row] = (bias - static_cast<float>(biases[row]) * sum_scale) / output_scale;
  }
  const ls_weights weights{packed.bits == 1 ? LS_WEIGHTS_SIGN : LS_WEIGHTS_INTEGER,
                           packed.bits,
                           rows,
                           std::ssize(tensor.values) / rows,
                           packed.codes.data(),
                           packed.zeros.empty() ? nullptr : packed.zeros.data()};
  return {weights, owner.keep(std::move(biases)).data(), owner.keep(std::move(multipliers)).data(),
          owner.keep(std::move(offsets)).data()};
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
          describe(clamps ? Activation() : ending.activation),
          output.has_codes() && !in_output_steps ? owner.keep(std::move(output_multipliers)).data() : nullptr,
          owner.keep(std::move(lows)).data(), owner.keep(std::move(highs)).data()};
}

}  // namespace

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
