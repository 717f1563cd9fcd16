#include "sparse/sparse.h"

#include <cmath>

#include "product/cycle_model.h"
#include "sparse/sparse_kernels.h"

namespace layerscope::cpu {
namespace {

constexpr int64_t kMostSparseTaps = 64;
/// The processor fetches the neighbours of shorter rows of weights anyway.
constexpr int64_t kShortestStripBytes = 512;

bool is_one_row(const Convolution& convolution) { return convolution.pixels() == 1 && convolution.is_pointwise(); }

int rows_in_group(const Convolution& convolution, Arithmetic arithmetic) {
  return is_one_row(convolution) ? 1 : rows_per_list(operands_per_word(arithmetic));
}

/// Of the taps along one axis. The others read padding, which is zeros too.
double share_inside(const WindowAxis& axis) {
  int64_t inside = 0;
  for (const WindowAxis::Tap& tap : axis.taps) {
    const auto outputs_before = [&](int64_t position) {
      return std::min(axis.outputs, divide_up(std::max<int64_t>(position - axis.origin - tap.offset, 0), axis.stride));
    };
    inside += outputs_before(axis.input) - outputs_before(0);
  }
  return static_cast<double>(inside) / static_cast<double>(axis.outputs * axis.kernel);
}

/// Zero times an infinite weight is NaN, which leaving it out would hide.
bool has_finite_weights(const ls_weights& weights) {
  std::vector<float> row(round_up(weights.columns, kLanes));
  Floats zeros = hn::Zero(kFloats);
  for (int64_t output = 0; output < weights.rows; ++output) {
    kit::unpack_row(weights, output, row.data());
    for (size_t index = 0; index < row.size(); index += kLanes)
      zeros = hn::Or(zeros, load(&row[index]) * hn::Zero(kFloats));
  }
  return hn::AllTrue(kFloats, zeros == hn::Zero(kFloats));
}

/// How much longer a step takes than one of the dense tile. AMD's cores interleave on other units than they multiply
/// on; with AVX-512, Intel's have one unit for it, which is one of the two that multiply.
double step_slowdown(Arithmetic arithmetic) {
  const int64_t per_word = operands_per_word(arithmetic);
#if HWY_TARGET == HWY_AVX3
  if (__builtin_cpu_is("amd")) return per_word == 4 ? 1.1 : 1.05;
#endif
  return per_word == 1 ? 1.15 : 1 + static_cast<double>(per_word) / 2 / rows_per_list(per_word);
}

}  // namespace

bool can_skip_zeros(const Convolution& convolution, const WeightBounds& bounds, Arithmetic arithmetic) {
  const ls_format& input = convolution.input.format;
  const bool fits =
      HWY_TARGET != HWY_EMU128 && convolution.groups == 1 && !convolution.planar &&
      convolution.padding == LS_PAD_ZERO && (convolution.dense || convolution.input.rank <= 4) &&
      convolution.taps() <= kMostSparseTaps && convolution.inputs > 0 && !needs_wide_sums(bounds) &&
      sparse_tiles(arithmetic).panel != nullptr &&
      lister_for(input.element, operand_element(arithmetic), rows_in_group(convolution, arithmetic)).list != nullptr;
  if (!fits) return false;
  if (!convolution.is_integer()) return has_finite_weights(convolution.product.weights);
  return std::all_of(input.zero, input.zero + input.count, [](int32_t zero) { return zero == 0; });
}

double sparse_cycles(const Convolution& convolution, Arithmetic arithmetic) {
  constexpr double kEpilogueCycles = 4;
  constexpr double kCyclesPerBlock = 1;
  constexpr double kCyclesPerListedVector = 2.5;
  /// A further row of a group needs this share of the channels that the rows before it do not.
  constexpr double kNewShare = 0.13;
  const ls_element operand = operand_element(arithmetic);
  const int rows = rows_in_group(convolution, arithmetic);
  const int64_t columns = convolution.product.weights.columns;
  const double share = (1 - convolution.product.zero_share * std::pow(1 - kNewShare, rows - 1)) *
                       share_inside(convolution.axes[1]) * share_inside(convolution.axes[2]);
  const double steps = share * static_cast<double>(divide_up(columns, operands_per_word(arithmetic)));
  const int64_t outputs = round_up(convolution.outputs, kSparseWidth);
  const double vectors = static_cast<double>(outputs) / kLanes;
  const auto bytes = static_cast<double>(weight_bytes(convolution, arithmetic));
  if (rows == 1) {
    const bool is_long = outputs / convolution.threads * kit::element_bits(operand) / 8 >= kShortestStripBytes;
    const double cycles = vectors * (3 * steps + kEpilogueCycles);
    return is_long ? with_weight_traffic(cycles, share * bytes) : INFINITY;
  }
  const auto blocks = static_cast<double>(divide_up(columns, sparse_block_rows(operand)));
  const int64_t chunks =
      convolution.taps() *
      divide_up(convolution.inputs, lister_for(convolution.input.format.element, operand, rows).channels_at_once);
  const double each_vector =
      steps / 2 * step_cost(arithmetic) * step_slowdown(arithmetic) + blocks * kCyclesPerBlock + kEpilogueCycles;
  const double listing = static_cast<double>(chunks) * kCyclesPerListedVector * (rows + 1) / rows;
  const auto pixels = static_cast<double>(round_up(convolution.pixels(), rows));
  return with_weight_traffic(pixels * (vectors * each_vector + listing), bytes);
}

KernelPointer make_sparse(const Convolution& convolution, Arithmetic arithmetic) {
  KernelPointer kernel = (is_one_row(convolution) ? make_sparse_row : make_sparse_convolution)(convolution, arithmetic);
  kernel->name = std::string(convolution.dense ? "sparse dense " : "sparse conv ") + name_of(arithmetic);
  return kernel;
}

}  // namespace layerscope::cpu
