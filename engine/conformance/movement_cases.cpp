#include <layerscope/elementary.h>

#include <algorithm>
#include <numeric>

#include "engine/conformance/cases.h"

namespace layerscope::conformance {
namespace {

void any_convert(Generator& generator) {
  const Sizes shape = generator.shape();
  const int input = generator.awkward_input(shape);
  generator.family = generator.any_family();
  const ls_layer layer{.operation = LS_CONVERT};
  const int output = generator.random.one_in(3) ? generator.finish_like_input(layer, {input}, shape)
                                                : generator.finish(layer, {input}, {shape});
  generator.problem.tensors[output].layout = generator.any_layout(shape.size());
}

void any_reshape(Generator& generator) {
  Random& random = generator.random;
  const Sizes shape = generator.shape();
  Sizes factors = shape;
  random.shuffle(factors);
  Sizes reshaped(random.between(1, 5), 1);
  for (const int64_t factor : factors) reshaped[random.between(0, std::ssize(reshaped) - 1)] *= factor;
  generator.finish_like_input({.operation = LS_RESHAPE}, {generator.awkward_input(shape)}, reshaped);
}

/// An axis kept, sliced, padded, doubled, reversed or picked from at random.
std::vector<int32_t> remapped_axis(Random& random, int32_t size, bool may_grow) {
  std::vector<int32_t> indices(size);
  std::iota(indices.begin(), indices.end(), 0);
  switch (random.between(0, may_grow ? 9 : 7)) {
    case 0:
      indices.erase(indices.begin(), indices.begin() + random.between(0, size - 1));
      indices.resize(random.between(1, std::ssize(indices)));
      break;
    case 1:
      std::erase_if(indices, [](int32_t index) { return index % 2 != 0; });
      break;
    case 2:
      std::ranges::reverse(indices);
      break;
    case 3:
      for (int32_t& index : indices) index = random.between(size > 3 ? -1 : 0, size - 1);
      break;
    case 8:
      indices.insert(indices.begin(), random.between(0, 2), -1);
      indices.insert(indices.end(), random.between(0, 2), -1);
      break;
    case 9:
      indices.resize(2 * indices.size());
      for (int32_t position = 0; position < 2 * size; ++position) indices[position] = position / 2;
      break;
    default:
      break;
  }
  return indices;
}

void any_remap(Generator& generator) {
  Random& random = generator.random;
  const Sizes shape = generator.shape();
  std::vector<int32_t> sources(shape.size());
  std::iota(sources.begin(), sources.end(), 0);
  if (random.one_in(2)) random.shuffle(sources);
  ls_remap settings{.fill = random.pick({0.0F, 0.0F, 0.7F, -kit::kInfinity})};
  Sizes result;
  for (const int32_t source : sources) {
    const std::vector<int32_t> indices = remapped_axis(random, static_cast<int32_t>(shape[source]), shape.size() <= 5);
    settings.source[result.size()] = source;
    settings.indices[result.size()] = generator.problem.keep(indices);
    result.push_back(std::ssize(indices));
  }
  generator.finish_like_input({.operation = LS_REMAP, .as = {.remap = settings}}, {generator.awkward_input(shape)},
                              result);
}

void any_concat(Generator& generator) {
  Random& random = generator.random;
  Sizes shape = generator.shape();
  const int axis = random.between(0, std::ssize(shape) - 1);
  const int64_t longest = shape[axis];
  std::vector<int32_t> parts{generator.input(shape)};
  const ls_format first = generator.problem.tensors[parts[0]].format;
  const bool alike = (first.count <= 1 || first.axis != axis) && random.one_in(2);
  int64_t total = longest;
  for (int more = random.between(0, 3); more > 0; --more) {
    total += shape[axis] = random.size(longest);
    parts.push_back(alike ? generator.input(shape, first, random.reals(count_of(shape), -2, 2))
                          : generator.awkward_input(shape));
  }
  shape[axis] = total;
  generator.finish_like_input({.operation = LS_CONCAT, .as = {.axis = axis}}, parts, shape);
}

void any_gather(Generator& generator) {
  Random& random = generator.random;
  Sizes shape = generator.shape(random.between(1, 4));
  const int axis = random.between(0, std::ssize(shape) - 1);
  const int64_t size = shape[axis];
  const auto chosen = random.pick<Sizes>({{1}, {random.between(1, 9)}, {2, 3}});
  Elements positions(count_of(chosen));
  for (float& position : positions) {
    position = static_cast<float>(random.one_in(12) ? random.pick({size, -size - 1}) : random.between(-size, size - 1));
  }
  const ls_format format =
      random.one_in(3) ? generator.problem.codes(LS_I16, -32768, 32767, {1}, {0}) : ls_format{LS_F32};
  const std::vector<int32_t> inputs{generator.awkward_input(shape), generator.input(chosen, format, positions)};
  const auto place = shape.erase(shape.begin() + axis);
  // A scalar position arrives with rank 1, and leaves no axis in the result.
  const bool scalar = positions.size() == 1 && !shape.empty() && random.one_in(2);
  if (!scalar) shape.insert(place, chosen.begin(), chosen.end());
  generator.finish_like_input({.operation = LS_GATHER, .as = {.axis = axis}}, inputs, shape);
}

void any_interpolate(Generator& generator) {
  Random& random = generator.random;
  const Sizes shape = generator.shape(random.pick({3, 4, 4, 4, 5}));
  Sizes resized = shape;
  ls_interpolate settings{};
  for (size_t axis = 2; axis < shape.size(); ++axis) {
    resized[axis] = random.pick<int64_t>({2 * shape[axis], shape[axis], random.size(2 * shape[axis])});
    const float step = static_cast<float>(shape[axis]) / static_cast<float>(resized[axis]);
    std::vector<float> positions(resized[axis]);
    for (size_t index = 0; index < positions.size(); ++index) {
      positions[index] =
          std::clamp((static_cast<float>(index) + 0.5F) * step - 0.5F, 0.0F, static_cast<float>(shape[axis] - 1));
    }
    if (random.one_in(8)) random.shuffle(positions);
    settings.positions[axis - 2] = generator.problem.keep(positions);
  }
  generator.finish_like_input({.operation = LS_INTERPOLATE, .as = {.interpolate = settings}}, {generator.input(shape)},
                              resized);
}

}  // namespace

std::vector<CaseKind> movement_cases() {
  return {{"convert", 600, any_convert}, {"reshape", 200, any_reshape}, {"remap", 500, any_remap},
          {"concat", 300, any_concat},   {"gather", 200, any_gather},   {"interpolate", 200, any_interpolate}};
}

}  // namespace layerscope::conformance
