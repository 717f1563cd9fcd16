#include "product/winograd.h"

#include <iterator>

#include "base/buffer.h"
#include "base/dot.h"
#include "product/cycle_model.h"
#include "product/space_to_depth.h"
#include "product/winograd_kernel.h"

namespace layerscope::cpu {
namespace {

constexpr int64_t kMostChannels = 1 << 14;

constexpr std::array kForms{
    WinogradForm{kSmallTile, Arithmetic::Float},       WinogradForm{kTallTile, Arithmetic::Float},
    WinogradForm{kLargeTile, Arithmetic::Float},       WinogradForm{kTileOf4x4Kernel, Arithmetic::Float},
    WinogradForm{kTileOf5x5Kernel, Arithmetic::Float}, WinogradForm{kSmallTile, Arithmetic::Pairs},
    WinogradForm{kLargeTile, Arithmetic::Pairs},       WinogradForm{kSmallTile, Arithmetic::SmallBytes}};

bool fits(const Convolution& convolution, WinogradForm form) {
  const auto has_kernel = [&](const WindowAxis& axis) {
    return axis.kernel == form.shape.kernel && axis.stride == 1 && axis.extent(1) == axis.kernel;
  };
  const ls_element operand = operand_element(form.arithmetic);
  const bool whole_words = convolution.inputs / convolution.groups * kit::element_bits(operand) % 32 == 0;
  return convolution.input.rank == 4 && !convolution.planar && convolution.padding == LS_PAD_ZERO &&
         convolution.inputs <= kMostChannels && has_kernel(convolution.axes[1]) && has_kernel(convolution.axes[2]) &&
         (convolution.groups == 1 || whole_words) && convolution.is_integer() == (operand != LS_F32) &&
         input_transform(form.shape, convolution.input.format.element, operand) != nullptr;
}

/// The largest magnitude among the input's codes and zero points.
int32_t largest_code_of(const ls_format& format) {
  int32_t largest = std::max(format.highest, -format.lowest);
  for (int32_t channel = 0; channel < format.count; ++channel)
    largest = std::max(largest, std::abs(kit::zero_of(format, channel)));
  return largest;
}

bool transformed_weights_within(const Convolution& convolution, TileShape shape, float limit) {
  const int64_t channels = convolution.inputs / convolution.groups;
  const int64_t pitch = round_up(channels, kLanes);
  Buffer<float> filter(pitch * convolution.taps());
  Buffer<float> points(shape.points() * pitch);
  for (int64_t output = 0; output < convolution.outputs; ++output) {
    kit::unpack_row(convolution.product.weights, output, filter.data());
    transform_filter(shape, true, filter.data(), channels, points.data(), pitch);
    Floats largest = hn::Zero(kFloats);
    for (int64_t index = 0; index < points.size(); index += kLanes)
      largest = hn::Max(largest, hn::Abs(load(&points[index])));
    if (!hn::AllFalse(kFloats, largest > splat(limit))) return false;
  }
  return true;
}

/// Whether inputs, weights and sums still fit their lanes after the transforms have grown them.
bool is_exact(const Convolution& convolution, const WeightBounds& bounds, WinogradForm form) {
  const bool small = form.shape == kSmallTile;
  const bool pairs = form.arithmetic == Arithmetic::Pairs;
  const int64_t input = largest_code_of(convolution.input.format) * (small ? 4 : 100);
  if (bounds.largest_sum > INT32_MAX / (small ? 4 : 64) || input > (pairs ? INT16_MAX : UINT8_MAX)) return false;
  const int32_t limit = pairs ? INT16_MAX : (kHasByteDot ? INT8_MAX : INT16_MAX / 2 / UINT8_MAX);
  return std::max(bounds.highest, -bounds.lowest) * (small ? 9 : 144) <= limit ||
         transformed_weights_within(convolution, form.shape, static_cast<float>(limit));
}

double winograd_cycles(const Convolution& convolution, WinogradForm form) {
  constexpr double kCyclesPerTransformedVector = 2;
  const int64_t steps = form.steps_of(convolution);
  const auto vectors =
      static_cast<double>(convolution.groups * divide_up(convolution.outputs / convolution.groups, kLanes));
  const auto points = static_cast<double>(form.tiles_of(convolution) * form.shape.points());
  const double products = points * vectors * static_cast<double>(steps) / 2 * step_cost(form.arithmetic);
  const double transforms = points * (static_cast<double>(divide_up(steps * convolution.groups, kLanes)) + vectors) *
                            kCyclesPerTransformedVector;
  const double epilogue = static_cast<double>(convolution.pixels()) * vectors * 3;
  return with_weight_traffic(products, static_cast<double>(form.shape.points() * steps * convolution.outputs * 4)) +
         transforms + epilogue;
}

KernelPointer make_winograd_below(double cycles_to_beat, const Convolution& convolution, const WeightBounds& bounds) {
  std::vector<WinogradForm> forms;
  std::ranges::copy_if(kForms, std::back_inserter(forms), [&](WinogradForm form) {
    return fits(convolution, form) && winograd_cycles(convolution, form) < cycles_to_beat;
  });
  std::ranges::sort(forms, {}, [&](WinogradForm form) { return winograd_cycles(convolution, form); });
  const auto best = std::ranges::find_if(
      forms, [&](WinogradForm form) { return !convolution.is_integer() || is_exact(convolution, bounds, form); });
  return best != forms.end() ? make_winograd(convolution, *best) : nullptr;
}

}  // namespace

KernelPointer make_winograd_if_faster(const Convolution& convolution, const WeightBounds& bounds, double cycles) {
  if (!suits_space_to_depth(convolution)) return make_winograd_below(cycles, convolution, bounds);
  const auto rearranging = static_cast<double>(kit::element_count(convolution.input)) / 2;
  return through_space_to_depth(
      convolution, [&](const Convolution& deep) { return make_winograd_below(cycles - rearranging, deep, bounds); });
}

}  // namespace layerscope::cpu
