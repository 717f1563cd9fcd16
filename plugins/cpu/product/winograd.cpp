#include "product/winograd.h"

#include <optional>

#include "base/dot.h"
#include "product/direct.h"
#include "product/winograd_kernel.h"
#include "product/winograd_tiles.h"

namespace layerscope::cpu {
namespace {

/// What one core streams from beyond its own cache.
constexpr double kWeightBytesPerCycle = 10;
constexpr int64_t kMostChannels = 1 << 14;

bool is_plain_3x3(const Convolution& convolution) {
  const auto fits = [](const WindowAxis& axis) { return axis.kernel == 3 && axis.stride == 1 && axis.extent(1) == 3; };
  return convolution.input.rank == 4 && convolution.groups == 1 && !convolution.planar &&
         convolution.padding == LS_PAD_ZERO && convolution.inputs <= kMostChannels && fits(convolution.axes[1]) &&
         fits(convolution.axes[2]);
}

/// The largest magnitude among the input's codes and zero points.
int32_t largest_code_of(const ls_format& format) {
  int32_t largest = std::max(format.highest, -format.lowest);
  for (int32_t channel = 0; channel < format.count; ++channel)
    largest = std::max(largest, std::abs(kit::zero_of(format, channel)));
  return largest;
}

/// Whether inputs, weights and sums still fit their lanes after the transforms have grown them.
bool is_exact(const Convolution& convolution, const WeightBounds& bounds, WinogradForm form) {
  const bool small = form.side == 2;
  const int64_t input = largest_code_of(convolution.input.format) * (small ? 4 : 100);
  const int64_t weight = std::max(bounds.highest, -bounds.lowest) * (small ? 9 : 144);
  if (bounds.largest_sum > INT32_MAX / (small ? 4 : 64)) return false;
  if (form.arithmetic == Arithmetic::Pairs) return input <= INT16_MAX && weight <= INT16_MAX;
  const bool pairs_fit = kHasByteDot || 2 * UINT8_MAX * weight <= INT16_MAX;
  return input <= UINT8_MAX && weight <= INT8_MAX && pairs_fit;
}

/// Only where the processor has one instruction for a product does a step cost half a cycle.
double step_cost(Arithmetic arithmetic) { return arithmetic == Arithmetic::SmallBytes && !kHasByteDot ? 1.5 : 1; }

double with_weight_traffic(double cycles, int64_t weight_bytes) {
  const double traffic = static_cast<double>(weight_bytes) / kWeightBytesPerCycle;
  return std::max(cycles, traffic) + std::min(cycles, traffic) / 4;
}

double winograd_cycles(const Convolution& convolution, WinogradForm form) {
  constexpr double kCyclesPerTransformedVector = 3.5;
  const int64_t steps = divide_up(convolution.inputs * kit::element_bits(operand_element(form.arithmetic)), 32);
  const auto vectors = static_cast<double>(divide_up(convolution.outputs, kLanes));
  const auto points = static_cast<double>(form.tiles_of(convolution) * form.points());
  const double products = points * vectors * static_cast<double>(steps) / 2 * step_cost(form.arithmetic);
  const double transforms =
      points * (static_cast<double>(divide_up(steps, kLanes)) + vectors) * kCyclesPerTransformedVector;
  const double epilogue = static_cast<double>(convolution.pixels()) * vectors * 3;
  return with_weight_traffic(products, form.points() * steps * convolution.outputs * 4) + transforms + epilogue;
}

}  // namespace

KernelPointer make_winograd_if_faster(const Convolution& convolution, const WeightBounds& bounds, Arithmetic direct) {
  if (!is_plain_3x3(convolution)) return nullptr;
  const int64_t direct_bytes =
      convolution.outputs * convolution.inputs * 9 * kit::element_bits(operand_element(direct)) / 8;
  double least = with_weight_traffic(direct_cycles(convolution, direct) * step_cost(direct), direct_bytes);
  std::optional<WinogradForm> best;
  const bool integer = convolution.is_integer();
  for (const WinogradForm form : {WinogradForm{2, Arithmetic::Float},
                                  {4, Arithmetic::Float},
                                  {2, Arithmetic::Pairs},
                                  {4, Arithmetic::Pairs},
                                  {2, Arithmetic::SmallBytes}}) {
    if (integer == (form.arithmetic == Arithmetic::Float)) continue;
    if (input_transform(form.side, convolution.input.format.element, operand_element(form.arithmetic)) == nullptr)
      continue;
    const double cycles = winograd_cycles(convolution, form);
    if (cycles >= least || (integer && !is_exact(convolution, bounds, form))) continue;
    least = cycles;
    best = form;
  }
  return best ? make_winograd(convolution, *best) : nullptr;
}

}  // namespace layerscope::cpu
