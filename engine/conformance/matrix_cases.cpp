#include <algorithm>

#include "engine/conformance/cases.h"
#include "engine/conformance/compare.h"
#include "engine/conformance/products.h"

namespace layerscope::conformance {
namespace {

void add_dense(Generator& generator, int input, int64_t outputs, bool extreme) {
  Sizes shape = generator.problem.shape(input);
  const int64_t columns = std::exchange(shape.back(), outputs);
  finish_weighted(generator, {.operation = LS_DENSE}, input, shape, columns, {.extreme = extreme});
}

void any_dense(Generator& generator) {
  Random& random = generator.random;
  auto shape =
      random.pick<Sizes>({{}, {1}, {1}, {random.size(40)}, {random.between(1, 2), random.size(20)}, {2, 3, 2}});
  shape.push_back(random.size(random.one_in(6) ? 2100 : 200));
  const int axis = random.one_in(4) ? kAnyAxis : static_cast<int>(shape.size()) - 1;
  const int input = generator.input(shape, generator.family, axis);
  add_dense(generator, input, random.size(140), false);
}

void rectified_dense(Generator& generator) {
  Random& random = generator.random;
  const bool wide = random.one_in(6);
  const Sizes shape{wide || random.one_in(2) ? 1 : random.size(30), random.size(wide ? 40 : 700)};
  add_dense(generator, rectified_input(generator, shape, 1), wide ? random.between(4000, 4300) : random.size(300),
            false);
}

/// 70,000 terms of 255 × 127 overflow 32 bits.
int64_t extreme_length(Random& random) { return random.one_in(4) ? 70000 + random.size(64) : random.size(2000); }

void extreme_dense(Generator& generator) {
  Random& random = generator.random;
  const int input = extreme_input(generator, {random.between(1, 3), extreme_length(random)});
  add_dense(generator, input, random.between(2, 9), true);
}

void any_matmul(Generator& generator) {
  Random& random = generator.random;
  Sizes left;
  Sizes right;
  Sizes result;
  for (int axis = random.between(0, 2); axis > 0; --axis) {
    const int size = random.between(1, 3);
    left.push_back(random.one_in(4) ? 1 : size);
    right.push_back(random.one_in(4) ? 1 : size);
    result.push_back(std::max(left.back(), right.back()));
  }
  const int rows = random.size(random.one_in(8) ? 110 : 20);
  const int inner = random.size(70);
  const int columns = random.size(result.empty() ? 140 : 40);
  left.insert(left.end(), {rows, inner});
  right.insert(right.end(), {inner, columns});
  result.insert(result.end(), {rows, columns});
  const Family left_family = generator.next_family();
  const Family right_family = generator.next_family();
  const bool exact = has_codes(left_family) && has_codes(right_family);
  const int a = generator.input(left, left_family, exact ? kOneScale : kAnyAxis);
  const int b = generator.input(right, right_family, exact ? kOneScale : kAnyAxis);
  const float largest_sum = static_cast<float>(inner) * generator.magnitude(a) * generator.magnitude(b);
  generator.finish({.operation = LS_MATMUL}, {a, b}, {result}, exact ? 0 : kSumError * largest_sum);
}

void extreme_matmul(Generator& generator) {
  Random& random = generator.random;
  const int64_t inner = extreme_length(random);
  const int a = extreme_input(generator, {2, inner});
  const int b = extreme_input(generator, {inner, 3});
  generator.append({.operation = LS_MATMUL}, {a, b}, {{2, 3}});
}

void add_recurrent(Generator& generator, int64_t steps, int64_t batch, int64_t width, int64_t units) {
  Random& random = generator.random;
  const Sizes state{batch, units};
  ls_recurrent cell{.cell = random.pick({LS_CELL_SIMPLE, LS_CELL_LSTM, LS_CELL_GRU}),
                    .gate = {LS_SIGMOID},
                    .candidate = {LS_TANH},
                    .output = {random.pick({LS_TANH, LS_TANH, LS_SIGMOID, LS_IDENTITY})},
                    .backward = random.between(0, 1),
                    .reset_after_product = random.between(0, 1)};
  if (random.one_in(4)) {
    cell.gate = {LS_CLAMP, 0, 1};
    cell.candidate = cell.output = {LS_CLAMP, -1, 1};
  }
  std::vector<int32_t> inputs{generator.input({steps, batch, width}, generator.family, 2), generator.input(state)};
  std::vector<Sizes> shapes{{steps, batch, state[1]}, state};
  if (cell.cell == LS_CELL_LSTM) {
    inputs.push_back(generator.input(state));
    shapes.push_back(state);
  }

  // A tensor that no layer reads shows what the encoded states look like.
  const Elements typical = random.reals(64, -1, 1);
  cell.hidden_format = generator.fit(generator.next_family(), {64}, typical, kOneScale);
  const int sample = generator.input({64}, cell.hidden_format, typical);
  const Problem& problem = generator.problem;
  const int64_t rows = state[1] * (cell.cell == LS_CELL_LSTM ? 4 : (cell.cell == LS_CELL_GRU ? 3 : 1));
  const RandomProduct input =
      random_product(generator, problem.tensors[inputs[0]].format, problem.elements[inputs[0]], rows, width);
  const RandomProduct hidden = random_product(generator, cell.hidden_format, problem.elements[sample], rows, state[1]);
  cell.input = input.product;
  cell.hidden = hidden.product;

  // After a float sum, a state may round the other way, and each later step inherits that.
  const float rounding = kSumError * (input.absolute_sum + hidden.absolute_sum) * 3;
  const float tipping = hidden.norm * step_at(problem.tensors[sample], 0, 1);
  const float tolerance = input.exact && hidden.exact ? 0 : static_cast<float>(steps) * (rounding + tipping);
  generator.finish({.operation = LS_RECURRENT, .as = {.recurrent = cell}}, inputs, shapes, tolerance);
}

void any_recurrent(Generator& generator) {
  Random& random = generator.random;
  const int64_t steps = random.between(1, 6);
  const int64_t batch = random.pick({1, 1, 1, 2, 2, 5, 5, 29});
  const int64_t width = random.size(random.one_in(10) ? 1100 : 70);
  add_recurrent(generator, steps, batch, width, random.size(70));
}

/// Enough weights for threads to share each step.
void large_recurrent(Generator& generator) {
  Random& random = generator.random;
  const int64_t batch = random.pick({1, 1, 3});
  add_recurrent(generator, 3, batch, 5, random.pick({320, 384, 401}));
}

}  // namespace

std::vector<CaseKind> matrix_cases() {
  return {{"dense", 300, any_dense},
          {"rectified-dense", 100, rectified_dense},
          {"extreme-dense", 40, extreme_dense},
          {"matmul", 200, any_matmul},
          {"extreme-matmul", 24, extreme_matmul},
          {"recurrent", 200, any_recurrent},
          {"large-recurrent", 20, large_recurrent}};
}

}  // namespace layerscope::conformance
