#include <algorithm>
#include <cmath>

#include "engine/conformance/cases.h"
#include "engine/conformance/products.h"

namespace layerscope::conformance {
namespace {

/// `shape` with 1 on some axes: none, all, all but the channels, or any.
Sizes repeated_shape(Random& random, Sizes shape) {
  const int pattern = random.between(0, 4);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (pattern == 2 || (pattern == 3 && axis != 1) || (pattern == 4 && random.one_in(2))) shape[axis] = 1;
  }
  return shape;
}

int exponent_input(Generator& generator, const Sizes& shape) {
  Elements values = generator.random.reals(count_of(shape), -3, 4);
  for (float& value : values) value = std::round(value * 2) / 2;
  return generator.input(shape, {LS_F32}, values);
}

void any_elementwise(Generator& generator) {
  Random& random = generator.random;
  const auto any_kind = static_cast<ls_elementwise_kind>(random.between(LS_ADD, LS_LESS_OR_EQUAL));
  ls_elementwise settings{random.pick({LS_ADD, LS_MULTIPLY, any_kind, any_kind, any_kind})};
  if (settings.kind < LS_AND && random.one_in(2)) settings.activation = generator.activation();
  // It would turn the free sign of a zero into that of an infinity.
  if (settings.activation.kind == LS_RECIPROCAL) settings.activation = {};

  Sizes shape = generator.shape();
  Sizes left = random.one_in(4) ? repeated_shape(random, shape) : shape;
  const Sizes right = repeated_shape(random, shape);
  std::ranges::transform(left, right, shape.begin(), [](int64_t a, int64_t b) { return std::max(a, b); });
  const int a = generator.awkward_input(left);
  int b = a;
  if (left != right || !random.one_in(8)) {
    b = settings.kind == LS_POWER && random.one_in(2) ? exponent_input(generator, right)
                                                      : generator.awkward_input(right);
  }
  generator.finish({.operation = LS_ELEMENTWISE, .as = {.elementwise = settings}}, {a, b}, {shape});
}

void any_activate(Generator& generator) {
  const Sizes shape = generator.shape();
  const int input = generator.awkward_input(shape);
  generator.finish({.operation = LS_ACTIVATE, .as = {.activate = generator.activation()}}, {input}, {shape});
}

void any_scale_shift(Generator& generator) {
  Random& random = generator.random;
  const Sizes shape = generator.shape();
  const int axis = random.between(0, std::ssize(shape) - 1);
  const auto count = static_cast<int32_t>(random.one_in(4) ? 1 : shape[axis]);
  const ls_scale_shift settings{axis, count, generator.problem.keep(random.reals(count, -2, 2)),
                                generator.problem.keep(random.reals(count, -1, 1)),
                                random.one_in(2) ? generator.activation() : ls_activation{}};
  generator.finish({.operation = LS_SCALE_SHIFT, .as = {.scale_shift = settings}}, {generator.awkward_input(shape)},
                   {shape});
}

int64_t count_over(const Sizes& shape, ls_axes axes) {
  return count_of(Sizes(shape.begin() + axes.first, shape.begin() + axes.last + 1));
}

/// A map and a gate for each of its channels, as in squeeze-excite blocks.
void any_gating(Generator& generator) {
  Random& random = generator.random;
  const Sizes shape{random.between(1, 2), random.size(150), random.between(1, 20), random.between(2, 9)};
  const int axis = random.pick({1, kOneScale});
  std::vector<int32_t> inputs{
      generator.input(shape, generator.family, axis),
      generator.input({random.pick({int64_t{1}, shape[0]}), shape[1], 1, 1}, generator.next_family(), axis)};
  for (const int32_t input : inputs) generator.problem.tensors[input].layout = LS_CHANNELS_LAST;
  random.shuffle(inputs);
  const ls_elementwise settings{random.pick({LS_MULTIPLY, LS_MULTIPLY, LS_MULTIPLY, LS_LESS})};
  const int output = generator.append({.operation = LS_ELEMENTWISE, .as = {.elementwise = settings}}, inputs, {shape});
  generator.reformat(output, generator.fit(generator.family, shape, generator.problem.elements[output], axis));
}

void any_reduce(Generator& generator) {
  Random& random = generator.random;
  const bool global_pool = random.one_in(4);
  const Sizes shape = generator.shape(global_pool ? 4 : 0);
  const ls_reduce settings{
      static_cast<ls_reduce_kind>(random.between(LS_REDUCE_SUM, global_pool ? LS_REDUCE_MAX : LS_REDUCE_ARG_MIN)),
      global_pool ? ls_axes{2, 3} : generator.axes(static_cast<int>(shape.size()))};
  const int input = generator.input(shape);
  float tolerance = 0;
  if (settings.kind == LS_REDUCE_SUM)
    tolerance = generator.sum_tolerance(input, static_cast<float>(count_over(shape, settings.axes)));
  if (settings.kind == LS_REDUCE_MEAN) tolerance = generator.sum_tolerance(input, 1);
  Sizes reduced = shape;
  std::fill(reduced.begin() + settings.axes.first, reduced.begin() + settings.axes.last + 1, 1);
  generator.finish({.operation = LS_REDUCE, .as = {.reduce = settings}}, {input}, {reduced}, tolerance);
}

/// 40,000 terms of 65,535 overflow 32 bits.
void extreme_reduce(Generator& generator) {
  Random& random = generator.random;
  const int input = extreme_input(generator, {1, 3, 200, 200 + random.size(16)});
  const ls_reduce settings{random.pick({LS_REDUCE_SUM, LS_REDUCE_MEAN}), {2, 3}};
  generator.append({.operation = LS_REDUCE, .as = {.reduce = settings}}, {input}, {{1, 3, 1, 1}});
}

/// Axes that hold more than one element, if the tensor has any.
ls_axes normalized_axes(Generator& generator, const Sizes& shape) {
  const ls_axes axes = generator.axes(static_cast<int>(shape.size()));
  return count_over(shape, axes) > 1 ? axes : ls_axes{0, static_cast<int>(shape.size()) - 1};
}

void any_softmax(Generator& generator) {
  Random& random = generator.random;
  const Sizes shape = generator.shape();
  const ls_softmax settings{normalized_axes(generator, shape), random.one_in(3)};
  // exp overflows around 100 unless the largest value is taken away first.
  const float centre = random.pick({0.0F, 0.0F, 100.0F});
  const Elements values = random.reals(count_of(shape), centre - 3, centre + 3);
  const int input = generator.input(shape, generator.fit(generator.next_family(), shape, values), values);
  const float tolerance = generator.holds_codes(input) ? 0 : kSumError * (settings.logarithm != 0 ? 4.0F : 1.0F);
  generator.finish({.operation = LS_SOFTMAX, .as = {.softmax = settings}}, {input}, {shape}, tolerance);
}

void any_layer_norm(Generator& generator) {
  Random& random = generator.random;
  const Sizes shape = generator.shape();
  const int input = generator.input(shape);
  ls_layer_norm settings{normalized_axes(generator, shape), generator.holds_codes(input) ? 1e-5F : 1e-2F};
  if (!random.one_in(4)) {
    settings.gain = generator.problem.keep(random.reals(count_over(shape, settings.axes), 0.5F, 2));
    settings.bias = generator.problem.keep(random.reals(count_over(shape, settings.axes), -1, 1));
  }
  const float tolerance = generator.sum_tolerance(input, 2 / std::sqrt(settings.epsilon));
  generator.finish({.operation = LS_LAYER_NORM, .as = {.layer_norm = settings}}, {input}, {shape}, tolerance);
}

void any_lrn(Generator& generator) {
  Random& random = generator.random;
  const Sizes shape = generator.shape(random.pick({2, 3, 4, 4, 4, 5}));
  const ls_lrn settings{random.pick({1, 2, 3, 4, 5, 5, 9, 70}), random.real(0.1F, 2),
                        random.pick({0.75F, 0.75F, 0.5F, 1.0F, 0.6F}), random.real(1, 2)};
  const int input = generator.input(shape);
  generator.finish({.operation = LS_LRN, .as = {.lrn = settings}}, {input}, {shape}, generator.sum_tolerance(input, 1));
}

}  // namespace

std::vector<CaseKind> arithmetic_cases() {
  return {{"elementwise", 800, any_elementwise},
          {"gating", 200, any_gating},
          {"activate", 500, any_activate},
          {"scale-shift", 250, any_scale_shift},
          {"reduce", 600, any_reduce},
          {"extreme-reduce", 12, extreme_reduce},
          {"softmax", 250, any_softmax},
          {"layer-norm", 250, any_layer_norm},
          {"lrn", 200, any_lrn}};
}

}  // namespace layerscope::conformance
