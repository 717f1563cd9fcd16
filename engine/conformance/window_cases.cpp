#include <algorithm>
#include <cmath>

#include "engine/conformance/cases.h"
#include "engine/conformance/products.h"

namespace layerscope::conformance {
namespace {

constexpr ls_window kUnitWindow{.kernel = {1, 1, 1}, .stride = {1, 1, 1}, .dilation = {1, 1, 1}};

int64_t reach(const ls_window& window, size_t along) { return (window.kernel[along] - 1) * window.dilation[along] + 1; }

/// A square window over two axes, padded so that it keeps the size at stride 1.
ls_window square_window(int kernel, int stride) {
  const int before = (kernel - 1) / 2;
  return {{1, kernel, kernel}, {1, stride, stride}, {1, 1, 1}, {0, before, before}, {0, kernel / 2, kernel / 2}};
}

/// Any window that fits `shape`. Its padding is narrower than the input, as reflection needs.
ls_window any_window(Random& random, const Sizes& shape) {
  ls_window window = kUnitWindow;
  for (size_t axis = 2; axis < shape.size(); ++axis) {
    const size_t along = axis + 3 - shape.size();
    window.stride[along] = random.pick({1, 1, 1, 2, 2, 3, 4});
    window.dilation[along] = random.pick({1, 1, 1, 2, 3});
    window.kernel[along] = shape.size() == 5 ? random.between(1, 3) : random.pick({1, 2, 3, 3, 4, 5, 7});
    const int64_t most_padding = std::min(reach(window, along) - (random.one_in(8) ? 0 : 1), shape[axis] - 1);
    window.pad_begin[along] = random.between(0, most_padding);
    window.pad_end[along] = random.between(0, most_padding);
    while (reach(window, along) > shape[axis] + window.pad_begin[along] + window.pad_end[along]) --window.kernel[along];
  }
  return window;
}

enum class Sweep { Whole, RoundUp, Transposed };

Sizes swept_shape(Sizes shape, const ls_window& window, Sweep sweep = Sweep::Whole) {
  for (size_t axis = 2; axis < shape.size(); ++axis) {
    const size_t along = axis + 3 - shape.size();
    const int64_t stride = window.stride[along];
    const int64_t growth = window.pad_begin[along] + window.pad_end[along] - reach(window, along);
    int64_t last = (shape[axis] + growth + (sweep == Sweep::RoundUp ? stride - 1 : 0)) / stride;
    if (sweep == Sweep::RoundUp && last * stride >= shape[axis] + window.pad_begin[along]) --last;
    shape[axis] = sweep == Sweep::Transposed ? (shape[axis] - 1) * stride - growth : last + 1;
  }
  return shape;
}

/// A batch of maps of up to about `pixels` each.
Sizes map_shape(Random& random, int64_t channels, int spatial_axes, int64_t pixels) {
  Sizes shape{random.one_in(5) ? random.between(2, 3) : 1, channels};
  int64_t room = std::max<int64_t>(pixels / shape[0], 1);
  for (int left = spatial_axes; left > 0; --left) {
    const auto fair = static_cast<int64_t>(std::pow(room, 1.0 / left));
    shape.push_back(random.size(std::min(left == 1 ? room : 2 * fair, std::min<int64_t>(room, 70))));
    room /= shape.back();
  }
  return shape;
}

int any_dimensions(Random& random) { return random.pick({1, 2, 2, 2, 3}); }

int feature_map(Generator& generator, const Sizes& shape) {
  return generator.input(shape, generator.family, generator.random.one_in(8) ? kAnyAxis : 1);
}

int convolve(Generator& generator, int input, int64_t outputs, const ls_convolution& settings,
             const WeightedOptions& options = {}) {
  const Sizes from = generator.problem.shape(input);
  const ls_window& window = settings.window;
  Sizes shape = swept_shape(from, window, settings.transposed != 0 ? Sweep::Transposed : Sweep::Whole);
  shape[1] = outputs;
  const int64_t columns = from[1] / settings.groups * window.kernel[0] * window.kernel[1] * window.kernel[2];
  return finish_weighted(generator, {.operation = LS_CONVOLUTION, .as = {.convolution = settings}}, input, shape,
                         columns, options);
}

int convolve_square(Generator& generator, int input, int64_t outputs, int kernel, int stride = 1, int groups = 1) {
  return convolve(generator, input, outputs, {.window = square_window(kernel, stride), .groups = groups});
}

ls_padding any_padding(Random& random) { return random.pick({LS_PAD_ZERO, LS_PAD_ZERO, LS_PAD_EDGE, LS_PAD_REFLECT}); }

void general_convolution(Generator& generator) {
  Random& random = generator.random;
  const int groups = random.pick({1, 1, 1, 2, 3, 8});
  const Sizes shape = map_shape(random, groups * random.size(70 / groups), any_dimensions(random), 150);
  const int input = feature_map(generator, shape);
  const ls_convolution settings{.window = any_window(random, shape), .groups = groups, .padding = any_padding(random)};
  convolve(generator, input, groups * random.size(70 / groups), settings);
}

void pointwise_convolution(Generator& generator) {
  Random& random = generator.random;
  const int input = feature_map(generator, map_shape(random, random.size(random.one_in(8) ? 1100 : 140), 2, 200));
  const int outputs = random.size(140);
  convolve_square(generator, input, outputs, 1, random.pick({1, 1, 2}));
}

/// Large enough for kernels that transform tiles.
void tiled_convolution(Generator& generator) {
  Random& random = generator.random;
  const int groups = random.pick({1, 1, 1, 2});
  const int input =
      feature_map(generator, map_shape(random, groups * random.size(130 / groups), 2, random.one_in(4) ? 900 : 250));
  const int outputs = groups * random.size(100 / groups);
  const int kernel = random.pick({3, 3, 3, 3, 4, 5});
  convolve_square(generator, input, outputs, kernel, random.pick({1, 1, 1, 2}), groups);
}

/// For kernels that leave out zeros.
void rectified_convolution(Generator& generator) {
  Random& random = generator.random;
  const bool large = random.one_in(5);
  const Sizes shape = map_shape(random, random.size(large ? 40 : 330), random.pick({1, 2, 2, 2}), large ? 700 : 60);
  const int input = rectified_input(generator, shape, 1);
  const ls_window window = random.one_in(2) ? kUnitWindow : any_window(random, shape);
  convolve(generator, input, random.size(window.kernel[2] > 3 ? 70 : 270), {.window = window, .groups = 1});
}

void depthwise_convolution(Generator& generator) {
  Random& random = generator.random;
  const int channels = random.size(140);
  const bool usual = !random.one_in(3);
  const Sizes shape = map_shape(random, channels, usual ? 2 : any_dimensions(random), 250);
  const int input = feature_map(generator, shape);
  ls_convolution settings{.window = any_window(random, shape), .groups = channels, .padding = any_padding(random)};
  const int kernel = random.pick({3, 3, 5, 7});
  if (usual) settings = {.window = square_window(kernel, random.between(1, 2)), .groups = channels};
  convolve(generator, input, channels * (usual ? 1 : random.pick({1, 1, 2, 3})), settings);
}

void transposed_convolution(Generator& generator) {
  Random& random = generator.random;
  const int groups = random.pick({1, 1, 2, 17});
  const Sizes shape = map_shape(random, groups * random.size(33 / groups), any_dimensions(random), 40);
  ls_window window = any_window(random, shape);
  for (size_t along = 5 - shape.size(); along < 3; ++along) {
    window.pad_begin[along] = random.between(random.one_in(8) ? -2 : 0, (reach(window, along) - 1) / 2);
    window.pad_end[along] = random.between(1 - window.stride[along], (reach(window, along) - 1) / 2);
  }
  const int input = feature_map(generator, shape);
  convolve(generator, input, groups * random.size(33 / groups), {.window = window, .groups = groups, .transposed = 1});
}

void extreme_convolution(Generator& generator) {
  Random& random = generator.random;
  const int channels = random.size(300);
  const int groups = random.one_in(3) ? channels : 1;
  const int input = extreme_input(generator, map_shape(random, channels, 2, 60));
  const ls_window window = square_window(random.pick({1, 3, 3, 5}), 1);
  convolve(generator, input, groups > 1 ? channels : random.size(40), {.window = window, .groups = groups},
           {.extreme = true});
}

int convolve_picture(Generator& generator, int picture) {
  Random& random = generator.random;
  const auto [kernel, stride] =
      random.pick<std::pair<int, int>>({{3, 1}, {3, 2}, {3, 2}, {5, 1}, {7, 2}, {7, 2}, {11, 4}, {4, 4}});
  return convolve_square(generator, picture, random.size(66), kernel, stride);
}

Sizes picture_shape(Random& random) { return map_shape(random, random.pick({1, 3, 3, 4}), 2, 900); }

void first_layer(Generator& generator) {
  Random& random = generator.random;
  // Only large pictures are worth rearranging for Winograd's method.
  const Sizes shape =
      random.one_in(4) ? Sizes{1, 3, random.between(50, 70), random.between(50, 70)} : picture_shape(random);
  convolve_picture(generator, feature_map(generator, shape));
}

void add_pool(Generator& generator, int input, const ls_pool& pool, Sweep sweep) {
  const auto taps = static_cast<float>(pool.window.kernel[0] * pool.window.kernel[1] * pool.window.kernel[2]);
  const float tolerance =
      pool.kind == LS_POOL_MAX ? generator.uncertainty(input) : generator.sum_tolerance(input, taps);
  generator.finish_like_input({.operation = LS_POOL, .as = {.pool = pool}}, {input},
                              swept_shape(generator.problem.shape(input), pool.window, sweep), tolerance);
}

void any_pool(Generator& generator) {
  Random& random = generator.random;
  const bool usual = random.one_in(3);
  const Sizes shape = map_shape(random, random.size(140), usual ? 2 : any_dimensions(random), 200);
  const ls_pool pool{random.pick({LS_POOL_MAX, LS_POOL_AVERAGE, LS_POOL_SUM}),
                     usual ? square_window(random.between(2, 3), 2) : any_window(random, shape), random.between(0, 1)};
  const int input = generator.input(shape);
  add_pool(generator, input, pool, random.pick({Sweep::Whole, Sweep::RoundUp}));
}

/// Convert, convolution, and max pooling or a depthwise convolution, as most classifiers begin.
void stem(Generator& generator) {
  Random& random = generator.random;
  const Sizes shape = picture_shape(random);
  int picture = generator.input(shape, Family::Fp32);
  if (generator.family != Family::Fp32 || random.one_in(2)) {
    picture = generator.append({.operation = LS_CONVERT}, {picture}, {shape});
    generator.problem.tensors[picture].layout = generator.any_layout(shape.size());
    generator.reformat(picture, generator.fit(generator.family, shape, generator.problem.elements[picture], 1));
  }
  const int features = convolve_picture(generator, picture);
  if (random.one_in(2)) {
    const auto channels = static_cast<int>(generator.problem.shape(features)[1]);
    convolve_square(generator, features, channels, 3, random.between(1, 2), channels);
    return;
  }
  const ls_pool pool{LS_POOL_MAX, square_window(random.between(2, 3), 2)};
  add_pool(generator, features, pool, random.pick({Sweep::Whole, Sweep::Whole, Sweep::RoundUp}));
}

/// 1×1, depthwise and 1×1, or the first or last two of them. The last may add the block's input.
void inverted_bottleneck(Generator& generator) {
  Random& random = generator.random;
  const int omitted = random.between(0, 5);
  const int wide = random.size(150);
  const int narrow = omitted == 0 ? wide : random.size(40);
  const int input = feature_map(generator, map_shape(random, narrow, 2, 500));
  int tensor = omitted == 0 ? input : convolve_square(generator, input, wide, 1);
  const int kernel = random.pick({3, 3, 5});
  const int stride = random.between(1, 2);
  tensor = convolve_square(generator, tensor, wide, kernel, stride, wide);
  if (omitted == 1) return;
  if (stride == 1 && !random.one_in(3)) {
    convolve(generator, tensor, narrow, {.window = kUnitWindow, .groups = 1}, {.residual = input});
  } else {
    convolve_square(generator, tensor, random.size(40), 1);
  }
}

}  // namespace

std::vector<CaseKind> window_cases() {
  return {{"convolution", 400, general_convolution},
          {"pointwise", 200, pointwise_convolution},
          {"tiled", 160, tiled_convolution},
          {"rectified-convolution", 200, rectified_convolution},
          {"depthwise", 300, depthwise_convolution},
          {"transposed", 150, transposed_convolution},
          {"extreme-convolution", 100, extreme_convolution},
          {"first-layer", 120, first_layer},
          {"pool", 400, any_pool},
          {"stem", 100, stem},
          {"bottleneck", 100, inverted_bottleneck}};
}

}  // namespace layerscope::conformance
