#include "engine/conformance/custom_cases.h"

#include <algorithm>
#include <bit>

#include "engine/conformance/harness.h"
#include "engine/graph/custom_operation.h"
#include "engine/graph/error.h"

namespace layerscope::conformance {
namespace {

constexpr int kShapeAttempts = 2000;
constexpr int64_t kMostCustomResults = int64_t{1} << 22;

/// Further inputs are mostly like the first, or weights along its axes.
std::vector<Shape> draw_input_shapes(Generator& generator, const ls_definition& definition) {
  Random& random = generator.random;
  const Shape first = generator.shape();
  const auto axis = [&] { return first[random.between(0, std::ssize(first) - 1)]; };
  std::vector<Shape> shapes{first};
  const int count =
      random.between(definition.fewest_inputs, std::min<int64_t>(definition.most_inputs, definition.fewest_inputs + 3));
  while (std::ssize(shapes) < count) {
    shapes.push_back(
        random.pick<Shape>({first, first, {1}, {axis()}, {axis(), axis()}, shapes.back(), generator.shape()}));
  }
  return shapes;
}

struct CustomShapes {
  std::vector<Shape> inputs;
  std::vector<Shape> outputs;
};

CustomShapes draw_custom_shapes(Generator& generator, const ls_definition& definition) {
  const CustomOperation operation(definition, {});
  std::string reason = "its outputs are empty or too large";
  const auto fits = [](const Shape& shape) {
    return element_count(shape) > 0 && element_count(shape) <= kMostCustomResults;
  };
  for (int attempt = 0; attempt < kShapeAttempts; ++attempt) {
    CustomShapes shapes{draw_input_shapes(generator, definition)};
    try {
      shapes.outputs = operation.outline(shapes.inputs).outputs;
      if (std::ranges::all_of(shapes.outputs, fits)) return shapes;
    } catch (const Error& error) {
      reason = error.what();
    }
  }
  refuse("its shape rule lets none of ", kShapeAttempts, " random inputs pass with the default attributes: ", reason);
}

/// The problem owns the attributes, so that a kernel that goes on pointing to them is found out.
ls_layer custom_layer(Problem& problem, const ls_definition& definition) {
  std::vector<ls_attribute> attributes(definition.attributes, definition.attributes + definition.attribute_count);
  for (ls_attribute& attribute : attributes) {
    attribute.numbers = problem.keep(std::vector(attribute.numbers, attribute.numbers + attribute.count));
  }
  return {.operation = LS_CUSTOM,
          .as = {.custom = {definition.name, definition.attribute_count, problem.keep(attributes)}}};
}

/// Memory starts with every bit set, which is a NaN that arithmetic does not make.
bool is_unwritten(float value) { return std::bit_cast<uint32_t>(value) == 0xFFFFFFFF; }

}  // namespace

void generate_custom(Generator& generator, const Plugin& plugin, const ls_definition& definition) {
  const CustomShapes shapes = draw_custom_shapes(generator, definition);
  const auto family = [&] { return definition.any_format != 0 ? generator.next_family() : Family::Fp32; };
  Problem& problem = generator.problem;
  Problem floats;
  std::vector<int32_t> inputs;
  std::vector<int32_t> outputs;
  for (const Shape& shape : shapes.inputs) {
    inputs.push_back(generator.input(shape, family()));
    floats.add_tensor(shape, {LS_F32}, problem.values(inputs.back()));
  }
  for (const Shape& shape : shapes.outputs) outputs.push_back(floats.add_tensor(shape));
  const ls_custom lasting{definition.name, definition.attribute_count, definition.attributes};
  floats.add_layer({.operation = LS_CUSTOM, .as = {.custom = lasting}}, inputs, outputs);

  const Outcome expected = run_layers(plugin, floats);
  for (const int32_t output : outputs) {
    const Elements& values = expected.elements[output];
    if (std::ranges::any_of(values, is_unwritten)) refuse(expected.kernels, " leaves some of its results unwritten");
    generator.input(floats.shape(output), generator.fit(family(), floats.shape(output), values), values);
    problem.tolerances[output] = 16 * kSumError * generator.magnitude(output);
  }
  problem.add_layer(custom_layer(problem, definition), inputs, outputs);
}

}  // namespace layerscope::conformance
