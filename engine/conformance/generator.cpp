#include "engine/conformance/generator.h"

#include <layerscope/elementary.h>
#include <layerscope/tensor_layout.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/conformance/compare.h"
#include "engine/conformance/harness.h"

namespace layerscope::conformance {
namespace {

/// Formats are fitted to the values below this; the others are there to saturate.
constexpr float kLargestOrdinary = 1000;

struct Extent {
  float low = 0;
  float high = 0;
};

std::vector<Extent> channel_extents(const ls_tensor& tensor, const Elements& values) {
  std::vector<Extent> extents(tensor.format.count);
  for (int64_t position = 0; position < std::ssize(values); ++position) {
    if (!(std::abs(values[position]) < kLargestOrdinary)) continue;
    Extent& extent = extents[channel_at(tensor, position)];
    extent = {std::min(extent.low, values[position]), std::max(extent.high, values[position])};
  }
  return extents;
}

float stored_as(const ls_format& format, int64_t channel, float value) {
  if (kit::has_codes(format)) return static_cast<float>(kit::code_of(format, channel, value));
  if (format.element == LS_BF16) return kit::bf16_to_float(kit::float_to_bf16(value));
  return format.element == LS_F16 ? kit::f16_to_float(kit::float_to_f16(value)) : value;
}

}  // namespace

int64_t count_of(const Sizes& shape) { return std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies()); }

Generator::Generator(uint64_t seed)
    : random(seed), family(random.pick({Family::Fp32, Family::Int8, any_family(), any_family()})) {}

Family Generator::any_family() { return static_cast<Family>(random.between(0, static_cast<int>(Family::Bit))); }

Family Generator::next_family() { return random.one_in(4) ? any_family() : family; }

Sizes Generator::shape(int rank) {
  if (rank == 0) rank = random.pick({1, 2, 2, 3, 3, 4, 4, 4, 4, 5, random.between(6, LS_MAX_RANK)});
  std::vector<int> order(rank);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  Sizes sizes(rank);
  int64_t room = random.one_in(16) ? 60000 : 4000;
  for (const int axis : order) {
    const int64_t most = axis == 0 && rank > 2 ? 2 : random.pick({3, 9, 40, 140, rank < 3 ? 1100 : 20});
    sizes[axis] = random.size(std::min(most, room));
    room /= sizes[axis];
  }
  return sizes;
}

ls_axes Generator::axes(int rank) {
  const int first = random.between(0, rank - 1);
  return {first, random.pick({first, rank - 1, random.between(first, rank - 1)})};
}

ls_activation Generator::activation() {
  const auto kind = static_cast<ls_activation_kind>(random.between(LS_IDENTITY, LS_COARSE_SILU));
  if (kind == LS_CLAMP) return {kind, random.pick({0.0F, -1.0F}), random.pick({1.5F, kit::kInfinity})};
  return {kind, random.real(0.05F, 0.5F), kind == LS_SNAP ? 2.0F : 0.5F};
}

ls_activation Generator::smooth_activation() {
  const ls_activation_kind rare = random.pick({LS_LEAKY_RELU, LS_HARD_SIGMOID, LS_SIGMOID, LS_TANH, LS_GELU,
                                               LS_GELU_TANH, LS_ELU, LS_SOFTPLUS, LS_ERF, LS_ABS});
  return {random.pick({LS_IDENTITY, LS_IDENTITY, LS_IDENTITY, LS_SILU, LS_HARD_SWISH, rare}), 0.2F, 0.5F};
}

ls_format Generator::code_range(Family kind) {
  if (kind == Family::Int8) return {LS_U8, random.one_in(8) ? 1 : 0, 255};
  if (kind == Family::Int16) return {LS_I16, -32768, 32767};
  if (kind == Family::Sign) return {LS_BIT, -1, 1};
  if (kind == Family::Bit) return {LS_BIT, 0, 1};
  const int codes = 1 << (kind == Family::Narrow ? random.between(2, 7) : random.between(9, 15));
  const int middle = kind == Family::Narrow ? 128 : 0;
  const int lowest = random.one_in(2) ? 0 : middle - codes / 2;
  return {kind == Family::Narrow ? LS_U8 : LS_I16, lowest, lowest + codes - 1};
}

ls_format Generator::fit(Family kind, const Sizes& shape, const Elements& values, int axis) {
  if (!has_codes(kind)) return {kind == Family::Fp32 ? LS_F32 : (kind == Family::Bf16 ? LS_BF16 : LS_F16)};
  ls_tensor tensor{.rank = static_cast<int32_t>(shape.size()), .format = code_range(kind)};
  std::ranges::copy(shape, tensor.shape);
  ls_format& format = tensor.format;
  if (axis == kAnyAxis) axis = random.pick({std::min(1, tensor.rank - 1), random.between(0, tensor.rank - 1)});
  const bool per_channel = axis != kOneScale && random.one_in(3);
  format.axis = per_channel ? axis : 0;
  format.count = per_channel ? static_cast<int32_t>(shape[axis]) : 1;

  const bool powers_of_two = random.one_in(4);  // these make ties common
  const bool symmetric = format.lowest < 0 && random.one_in(2);
  std::vector<float> scales;
  std::vector<int32_t> zeros;
  for (const auto [low, high] : channel_extents(tensor, values)) {
    const float width = std::max(symmetric ? 2 * std::max(-low, high) : high - low, 1e-3F) * random.real(0.85F, 1.2F);
    float scale = width / static_cast<float>(format.element == LS_BIT ? 2 : format.highest - format.lowest);
    if (powers_of_two) scale = std::exp2(std::round(std::log2(scale)));
    const int32_t zero = std::min(format.lowest + static_cast<int32_t>(-low / scale), format.highest);
    scales.push_back(scale);
    const bool zero_has_no_code = zero == format.lowest && zero > 0 && random.one_in(2);
    zeros.push_back(symmetric || format.element == LS_BIT ? 0 : zero - (zero_has_no_code ? 1 : 0));
  }
  return problem.codes(format.element, format.lowest, format.highest, scales, zeros, format.axis);
}

int Generator::input(const Sizes& shape, const ls_format& format, const Elements& values) {
  const int added = problem.add_tensor(shape, format, values);
  ls_tensor& tensor = problem.tensors[added];
  tensor.layout = any_layout(shape.size());
  for (int64_t position = 0; position < std::ssize(values); ++position) {
    problem.elements[added][position] = stored_as(format, channel_at(tensor, position), values[position]);
  }
  return added;
}

int Generator::input(const Sizes& shape, Family kind, int axis) {
  const float low = kind != Family::Sign && random.one_in(4) ? 0 : random.real(-3, -1);
  const Elements values = random.reals(count_of(shape), low, random.real(1, 3));
  return input(shape, fit(kind, shape, values, axis), values);
}

int Generator::awkward_input(const Sizes& shape) {
  const Family kind = next_family();
  if (has_codes(kind) || random.one_in(2)) return input(shape, kind);
  Elements values = random.reals(count_of(shape), -6, 6);
  for (float& value : values) {
    if (!random.one_in(8)) continue;
    const float size =
        random.pick({0.0F, 0.5F, 1.0F, 2.5F, 1e-40F, 3e-6F, 88.0F, 65520.0F, 3e9F, 3e38F, kit::kInfinity, kit::kNan});
    value = std::copysign(size, value);
  }
  return input(shape, fit(kind, shape, values), values);
}

int Generator::append(const ls_layer& layer, const std::vector<int32_t>& inputs, const std::vector<Sizes>& shapes,
                      float tolerance) {
  std::vector<int32_t> outputs;
  for (const Sizes& sizes : shapes) {
    outputs.push_back(problem.add_tensor(sizes));
    problem.tolerances.back() = tolerance;
  }
  problem.add_layer(layer, inputs, outputs);
  run_last_layer();
  return outputs[0];
}

void Generator::reformat(int tensor, const ls_format& format) {
  problem.tensors[tensor].format = format;
  if (format.element != LS_F32) run_last_layer();
}

int Generator::finish(const ls_layer& layer, const std::vector<int32_t>& inputs, const std::vector<Sizes>& shapes,
                      float tolerance) {
  const int first = append(layer, inputs, shapes, tolerance);
  for (int tensor = first; tensor < first + std::ssize(shapes); ++tensor) {
    const Elements& values = problem.elements[tensor];
    Family kind = next_family();
    // The signs of values that are never negative would show nothing.
    if (kind == Family::Sign && std::ranges::none_of(values, [](float value) { return value < 0; })) kind = Family::Bit;
    reformat(tensor, fit(kind, problem.shape(tensor), values));
  }
  return first;
}

int Generator::finish_like_input(const ls_layer& layer, const std::vector<int32_t>& inputs, const Sizes& shape,
                                 float tolerance) {
  const ls_format format = problem.tensors[inputs[0]].format;
  const bool fits =
      !kit::is_per_channel(format) || (format.axis < std::ssize(shape) && shape[format.axis] == format.count);
  if (!fits || random.one_in(3)) return finish(layer, inputs, {shape}, tolerance);
  const int output = append(layer, inputs, {shape}, tolerance);
  reformat(output, format);
  return output;
}

bool Generator::holds_codes(int tensor) const { return kit::has_codes(problem.tensors[tensor].format); }

float Generator::magnitude(int tensor) const {
  float largest = 0;
  for (const float value : problem.values(tensor)) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

float Generator::uncertainty(int tensor) const {
  if (problem.tolerances[tensor] == 0) return 0;
  const Elements values = problem.values(tensor);
  float step = 0;
  for (int64_t position = 0; position < std::ssize(values); ++position) {
    step = std::max(step, step_at(problem.tensors[tensor], position, values[position]));
  }
  return problem.tolerances[tensor] + step;
}

void Generator::run_last_layer() {
  problem.elements = run_layers(reference_plugin(), problem, 0, problem.layers.size() - 1).elements;
}

}  // namespace layerscope::conformance
