#include "engine/conformance/products.h"

#include <layerscope/elementary.h>
#include <layerscope/tensor_layout.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace layerscope::conformance {
namespace {

struct Spread {
  double mean = 0;
  double deviation = 0;
};

Spread spread_of(std::span<const float> values, double centre) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const float value : values) squares += (value - mean) * (value - mean);
  return {mean - centre, std::sqrt(squares / count)};
}

RandomProduct float_product(Generator& generator, ls_element input, int64_t rows, int64_t columns) {
  Random& random = generator.random;
  const ls_weight_encoding matching =
      input == LS_BF16 ? LS_WEIGHTS_BF16 : (input == LS_F16 ? LS_WEIGHTS_F16 : LS_WEIGHTS_F32);
  const ls_weight_encoding encoding =
      random.one_in(6) ? random.pick({LS_WEIGHTS_F32, LS_WEIGHTS_BF16, LS_WEIGHTS_F16}) : matching;
  const float largest = 1.7F / std::sqrt(static_cast<float>(columns));
  const Elements values = random.reals(rows * columns, -largest, largest);
  const ls_weights weights = generator.problem.weights(encoding, encoding == LS_WEIGHTS_F32 ? 32 : 16, rows, values);
  return {.product = {.weights = weights, .offset = generator.problem.keep(random.reals(rows, -1, 1))},
          .absolute_sum = largest * static_cast<float>(columns),
          .norm = 1.7F};
}

int weight_bits(Random& random, const ls_format& input, bool extreme) {
  const int input_bits = std::bit_width(static_cast<uint32_t>(input.highest - input.lowest));
  if (extreme) return random.pick({8, 16, std::max(input_bits, 8), std::max(input_bits, 8)});
  if (random.one_in(4)) return random.between(1, 16);
  return input.element == LS_BIT ? 1 : input_bits;
}

Elements weight_codes(Random& random, int bits, int64_t rows, int64_t columns, bool extreme) {
  const int highest = bits == 1 ? 1 : (1 << (bits - 1)) - 1;
  const int lowest = bits == 1 || random.one_in(2) ? -highest : -highest - 1;
  Elements codes;
  for (int64_t row = 0; row < rows; ++row) {
    const int end = random.pick({lowest, highest});
    for (int64_t column = 0; column < columns; ++column) {
      const int code = bits == 1 ? random.pick({-1, 1}) : random.between(lowest, highest);
      codes.push_back(static_cast<float>(extreme && !random.one_in(32) ? end : code));
    }
  }
  return codes;
}

RandomProduct integer_product(Generator& generator, const ls_format& format, const Elements& elements, int64_t rows,
                              int64_t columns, bool extreme) {
  Random& random = generator.random;
  const int bits = weight_bits(random, format, extreme);
  const Elements codes = weight_codes(random, bits, rows, columns, extreme);
  std::vector<int32_t> zeros(rows);
  const bool has_zeros = bits > 1 && random.one_in(4);
  for (int32_t& zero : zeros) zero = has_zeros ? random.between(-(1 << (bits - 1)), (1 << (bits - 1)) - 1) : 0;

  const Spread input = spread_of(elements, format.zero[0]);
  const auto terms = static_cast<double>(columns);
  std::vector<int32_t> bias;
  std::vector<float> multipliers;
  RandomProduct result{.exact = true};
  for (int64_t row = 0; row < rows; ++row) {
    const Spread weight = spread_of(std::span(codes).subspan(row * columns, columns), zeros[row]);
    const double norm = std::sqrt(terms) * std::hypot(weight.mean, weight.deviation);
    const double typical = std::abs(input.mean * weight.mean * terms) + input.deviation * norm + 1;
    bias.push_back(static_cast<int32_t>(std::min(typical, 2e9) * random.real(-1, 1)));
    multipliers.push_back(random.real(0.5F, 1.5F) / static_cast<float>(random.one_in(8) ? -typical : typical));
    const float smallest_scale = *std::min_element(format.scale, format.scale + format.count);
    result.norm = std::max(result.norm, static_cast<float>(norm) * std::abs(multipliers.back()) / smallest_scale);
  }
  Problem& problem = generator.problem;
  result.product = {problem.weights(bits == 1 ? LS_WEIGHTS_SIGN : LS_WEIGHTS_INTEGER, bits, rows, codes),
                    problem.keep(bias), problem.keep(multipliers), problem.keep(random.reals(rows, -0.5F, 0.5F))};
  if (has_zeros) result.product.weights.zero = problem.keep(zeros);
  return result;
}

/// The product and epilogue of a convolution or dense layer.
struct Weighted {
  ls_product& product;
  ls_epilogue& epilogue;
};

Weighted weighted_parts(ls_layer& layer) {
  if (layer.operation == LS_DENSE) return {layer.as.dense.product, layer.as.dense.epilogue};
  return {layer.as.convolution.product, layer.as.convolution.epilogue};
}

const float* times(Problem& problem, const float* values, const std::vector<float>& factors) {
  if (values == nullptr) return nullptr;
  std::vector<float> products(factors.size());
  std::transform(factors.begin(), factors.end(), values, products.begin(), std::multiplies());
  return problem.keep(products);
}

/// Turns an epilogue that gives real values into one that gives the codes of `format`.
void aim_at_codes(Generator& generator, Weighted layer, const ls_format& format) {
  Problem& problem = generator.problem;
  std::vector<float> reciprocals;
  std::vector<float> low;
  std::vector<float> high;
  for (int64_t channel = 0; channel < layer.product.weights.rows; ++channel) {
    const float reciprocal = reciprocals.emplace_back(1 / kit::scale_of(format, channel));
    const int32_t zero = kit::zero_of(format, channel);
    const auto in_steps = [&](float bound) {
      return std::clamp(bound * reciprocal, static_cast<float>(format.lowest - zero),
                        static_cast<float>(format.highest - zero));
    };
    low.push_back(in_steps(layer.epilogue.low[channel]));
    high.push_back(in_steps(layer.epilogue.high[channel]));
  }
  layer.epilogue.low = problem.keep(low);
  layer.epilogue.high = problem.keep(high);
  if (layer.product.multiplier == nullptr || layer.epilogue.activation.kind != LS_IDENTITY ||
      generator.random.one_in(4)) {
    layer.epilogue.output_multiplier = problem.keep(reciprocals);
    return;
  }
  layer.product.multiplier = times(problem, layer.product.multiplier, reciprocals);
  layer.product.offset = times(problem, layer.product.offset, reciprocals);
  layer.epilogue.residual_multiplier = times(problem, layer.epilogue.residual_multiplier, reciprocals);
}

const float* residual_multipliers(Generator& generator, int residual, int64_t channels) {
  const ls_format& format = generator.problem.tensors[residual].format;
  std::vector<float> multipliers = generator.random.reals(channels, 0.5F, 1);
  for (size_t channel = 0; channel < multipliers.size() && kit::has_codes(format); ++channel) {
    multipliers[channel] *= kit::scale_of(format, static_cast<int64_t>(channel));
  }
  return generator.problem.keep(multipliers);
}

ls_epilogue random_epilogue(Generator& generator, int64_t channels, bool exact, Family output) {
  Random& random = generator.random;
  ls_activation activation = exact && random.one_in(8) ? generator.activation() : generator.smooth_activation();
  if (exact && activation.kind == LS_SILU && !random.one_in(3)) activation.kind = LS_COARSE_SILU;
  if (activation.kind == LS_CLAMP || activation.kind == LS_RECIPROCAL) activation = {};
  const bool rectified = activation.kind == LS_IDENTITY && output != Family::Sign && random.one_in(2);
  const float high = rectified && random.one_in(2) ? 1.5F : kit::kInfinity;
  return {.activation = activation,
          .low = generator.problem.keep(std::vector(channels, rectified ? 0 : -kit::kInfinity)),
          .high = generator.problem.keep(std::vector(channels, high))};
}

}  // namespace

RandomProduct random_product(Generator& generator, const ls_format& format, const Elements& elements, int64_t rows,
                             int64_t columns, bool extreme) {
  if (kit::has_codes(format) && (extreme || !generator.random.one_in(10))) {
    return integer_product(generator, format, elements, rows, columns, extreme);
  }
  return float_product(generator, format.element, rows, columns);
}

int extreme_input(Generator& generator, const Sizes& shape) {
  Random& random = generator.random;
  const bool wide = random.one_in(2);
  const int32_t lowest = wide ? -32768 : 0;
  const int32_t highest = wide ? 32767 : 255;
  const bool upwards = random.one_in(2);
  const int32_t zero = wide && random.one_in(2) ? 0 : (upwards ? lowest : highest);
  Elements values(count_of(shape));
  for (float& value : values) {
    const int32_t end = upwards ? highest : lowest;
    value = static_cast<float>((random.one_in(16) ? random.between(lowest, highest) : end) - zero);
  }
  return generator.input(shape, generator.problem.codes(wide ? LS_I16 : LS_U8, lowest, highest, {1}, {zero}), values);
}

int rectified_input(Generator& generator, const Sizes& shape, int channel_axis) {
  Elements values = generator.random.reals(count_of(shape), generator.random.pick({-0.1F, -2.0F, -20.0F}), 2);
  const bool empty = generator.random.one_in(20);
  for (float& value : values) value = empty ? 0 : std::max(value, 0.0F);
  return generator.input(shape, generator.fit(generator.family, shape, values, channel_axis), values);
}

int finish_weighted(Generator& generator, ls_layer layer, int input, const Sizes& shape, int64_t columns,
                    const WeightedOptions& options) {
  Problem& problem = generator.problem;
  const bool extreme = options.extreme;
  const int channel_axis = layer.operation == LS_DENSE ? static_cast<int>(shape.size()) - 1 : 1;
  ls_format summed = problem.tensors[input].format;
  // Only scales along the channels can become part of integer weights.
  if (kit::is_per_channel(summed) && summed.axis != channel_axis) summed = {LS_F32};
  const RandomProduct made =
      random_product(generator, summed, problem.elements[input], shape[channel_axis], columns, extreme);
  const Family family =
      extreme ? generator.random.pick({Family::Fp32, Family::Int16, Family::Int8}) : generator.next_family();
  const float inherited = generator.uncertainty(input);
  const Weighted parts = weighted_parts(layer);
  parts.product = made.product;
  const Elements& inputs_read = problem.elements[input];
  parts.product.zero_share =
      static_cast<float>(std::ranges::count(inputs_read, 0.0F)) / static_cast<float>(inputs_read.size());
  parts.epilogue = random_epilogue(generator, shape[channel_axis], made.exact && inherited == 0, family);
  std::vector<int32_t> inputs{input};
  if (options.residual || generator.random.one_in(4)) {
    inputs.push_back(options.residual ? *options.residual
                                      : generator.input(shape, generator.next_family(), channel_axis));
    parts.epilogue.residual_multiplier = residual_multipliers(generator, inputs[1], shape[channel_axis]);
  }

  // Errors of different inputs are independent, so they grow with the weights' norm and not with their sum.
  const float rounding = made.exact ? 0 : kSumError * (made.absolute_sum * generator.magnitude(input) + 1);
  const int output = generator.append(layer, inputs, {shape}, rounding + 2 * made.norm * inherited);
  const ls_format format = generator.fit(family, shape, problem.elements[output], channel_axis);
  if (kit::has_codes(format)) aim_at_codes(generator, weighted_parts(problem.layers.back()), format);
  generator.reformat(output, format);
  return output;
}

}  // namespace layerscope::conformance
