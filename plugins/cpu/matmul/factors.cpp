#include "matmul/factors.h"

#include <algorithm>

#include "base/dot.h"

namespace layerscope::cpu {
namespace {

/// The largest magnitude of code − centre.
int64_t reach_from(const ls_format& format, int32_t centre) {
  return std::max({std::abs(format.highest - centre), std::abs(format.lowest - centre), 1});
}

/// Of bf16, it gives the bits.
HWY_INLINE Ints load_operands(const ls_format& format, const void* data, int64_t offset) {
  return load_codes(format.element, format.lowest, data, offset);
}

int32_t sum_of_bytes(const uint8_t* bytes, int64_t count) {
  constexpr Tag<uint8_t> kBytes;
  Ints sums = hn::Zero(kInts);
  for (int64_t index = 0; index < count; index += kLanesOf<uint8_t>) {
    const auto inside = hn::FirstN(kBytes, std::min(count - index, kLanesOf<uint8_t>));
    sums =
        dot_small_bytes(sums, hn::BitCast(kInts, hn::IfThenElseZero(inside, load(bytes + index))), splat(0x01010101));
  }
  return hn::GetLane(hn::SumOfLanes(kInts, sums));
}

}  // namespace

MatMulMethod::MatMulMethod(const ls_tensor& left, const ls_tensor& right)
    : exact(kit::has_codes(left.format) && kit::has_codes(right.format)), inner(kit::row_length(left)) {
  if (exact) {
    choose_integers(left.format, right.format);
  } else if (left.format.element == LS_BF16 && right.format.element == LS_BF16 && has_bf16_dot()) {
    arithmetic = Arithmetic::Bf16Pairs;
  }
  operand_bits = kit::element_bits(operand_element(arithmetic));
  steps = divide_up(inner * operand_bits, 32);
  stretch = steps;
  if (wide) {
    const int64_t largest_part = std::max<int64_t>(128, (reach_from(right.format, right_centre) + 128) / 256);
    stretch = INT32_MAX / (2 * reach_from(left.format, left_zero) * largest_part);
  }
}

void MatMulMethod::choose_integers(const ls_format& left, const ls_format& right) {
  left_zero = kit::zero_of(left, 0);
  right_centre = kit::zero_of(right, 0);
  const auto right_fits = [&](int32_t limit) {
    return right.lowest - right_centre >= -limit - 1 && right.highest - right_centre <= limit;
  };
  wide = !right_fits(INT16_MAX) || inner > INT32_MAX / (reach_from(left, left_zero) * reach_from(right, right_centre));
  arithmetic = Arithmetic::Pairs;
  if (wide || left.element == LS_I16 || right.element == LS_I16) return;
  if (kit::is_sign(left) && kit::is_sign(right)) {
    arithmetic = Arithmetic::Signs;
    return;
  }
  const int32_t shift = kit::is_sign(left) ? 1 : 0;
  const int32_t centre = right_fits(INT8_MAX) ? right_centre : 128;
  const bool small = 2 * (left.highest + shift) * reach_from(right, centre) <= INT16_MAX;
  if (!small && !kHasByteDot) return;
  arithmetic = small ? Arithmetic::SmallBytes : Arithmetic::Bytes;
  left_shift = shift;
  left_zero += shift;
  right_excess = centre - right_centre;
  right_centre = centre;
}

LeftRows::LeftRows(const ls_tensor& tensor, const MatMulMethod& method, int64_t& shared_scratch_bytes)
    : method_(method),
      format_{tensor.format.element, tensor.format.lowest},
      decoder_(tensor),
      source_pitch_(kit::row_pitch(tensor)),
      // Half of a last pair of bf16 would belong to the next row, and a NaN there survives a weight of zero.
      copies_(format_.element != operand_element(method.arithmetic) ||
              (format_.element == LS_BF16 && method.inner % 2 != 0)),
      pitch_(copies_ ? method.steps * 4 : kit::row_bytes(tensor)),
      copy_(shared_scratch_bytes, copies_ ? kit::row_count(tensor) * pitch_ : 0),
      terms_(shared_scratch_bytes, method.right_excess != 0 ? kit::row_count(tensor) : 0) {}

void LeftRows::stage(const void* data, void* scratch, int64_t first_row, int64_t end_row) const {
  for (int64_t index = first_row; index < end_row; ++index) {
    if (copies_) copy_row(data, index, copy_.in(scratch) + index * pitch_);
    if (method_.right_excess == 0) continue;
    const int64_t sum = sum_of_bytes(row(data, scratch, index), method_.inner) - method_.inner * method_.left_zero;
    terms_.in(scratch)[index] = static_cast<int32_t>(sum * method_.right_excess);
  }
}

void LeftRows::copy_row(const void* data, int64_t index, uint8_t* to) const {
  const int64_t inner = method_.inner;
  if (method_.operand_bits == 32) return decoder_.decode(data, index * inner, inner, reinterpret_cast<float*>(to));
  std::memset(to + pitch_ - 4, 0, 4);
  for (int64_t column = 0; column < inner; column += kLanes) {
    const Ints operands = load_operands(format_, data, index * source_pitch_ + column) + splat(method_.left_shift);
    if (method_.operand_bits == 8) {
      store_narrowed(operands, to + column, inner - column);
    } else {
      store_narrowed(operands, reinterpret_cast<int16_t*>(to) + column, inner - column);
    }
  }
}

RightPanels::RightPanels(const ls_tensor& tensor, const MatMulMethod& method, int64_t& thread_scratch_bytes)
    : method_(method),
      format_{tensor.format.element, tensor.format.lowest},
      decoder_(tensor),
      columns_(kit::row_length(tensor)),
      source_pitch_(kit::row_pitch(tensor)),
      words_(thread_scratch_bytes,
             (method.wide ? 2 : 1) * method.steps * std::min(kPanelWidth, round_up(columns_, kLanes))),
      initial_(thread_scratch_bytes, 2 * (method.steps / method.stretch + 1) * kPanelWidth) {}

RightPanels::Stretch RightPanels::stretch_at(void* scratch, int64_t first_step, int part, int64_t pitch) const {
  return {first_step,
          std::min(method_.stretch, method_.steps - first_step),
          part,
          pitch,
          words_.in(scratch) + (part * method_.steps + first_step) * pitch,
          initial_.in(scratch) + (first_step / method_.stretch * 2 + part) * kPanelWidth};
}

void RightPanels::select(void* scratch, int64_t first_step, int part, TileJob& job) const {
  const Stretch stretch = stretch_at(scratch, first_step, part, job.sums_pitch);
  job.steps = stretch.steps;
  job.weights = stretch.words;
  job.initial = stretch.initial;
}

void RightPanels::pack(const void* data, void* scratch, int64_t first_row, int64_t column, int64_t width) const {
  const int64_t pitch = round_up(width, kLanes);
  if (method_.operand_bits == 32) {
    auto* to = reinterpret_cast<float*>(words_.in(scratch));
    for (int64_t row = first_row; row < first_row + method_.inner; ++row, to += pitch) {
      // Unused lanes could hold subnormal numbers, which are slow.
      store(hn::Zero(kFloats), to + pitch - kLanes);
      decoder_.decode(data, row * columns_ + column, width, to);
    }
    return;
  }
  const int64_t offset = first_row * source_pitch_ + column;
  for (int64_t step = 0; step < method_.steps; step += method_.stretch) {
    for (int part = 0; part < (method_.wide ? 2 : 1); ++part) {
      const Stretch stretch = stretch_at(scratch, step, part, pitch);
      if (method_.operand_bits == 1) pack_stretch<1>(data, offset, stretch);
      if (method_.operand_bits == 8) pack_stretch<8>(data, offset, stretch);
      if (method_.operand_bits == 16) pack_stretch<16>(data, offset, stretch);
    }
  }
}

template <int kBits>
void RightPanels::pack_stretch(const void* data, int64_t offset, const Stretch stretch) const {
  constexpr int kPerWord = 32 / kBits;
  const MatMulMethod method = method_;
  const ls_format format = format_;
  const int64_t pitch = source_pitch_;
  auto* words = reinterpret_cast<int32_t*>(stretch.words);
  for (int64_t lane = 0; lane < stretch.pitch; lane += kLanes) {
    Ints column_sums = hn::Zero(kInts);
    for (int64_t step = 0; step < stretch.steps; ++step) {
      const int64_t first_row = (stretch.first_step + step) * kPerWord;
      Ints word = hn::Zero(kInts);
#pragma GCC unroll 4
      for (int place = 0; place < kPerWord; ++place) {
        if (first_row + place >= method.inner) break;
        Ints operand =
            load_operands(format, data, offset + (first_row + place) * pitch + lane) - splat(method.right_centre);
        if (kBits == 1) operand = hn::ShiftRight<1>(operand + splat(1));
        if (kBits == 16 && method.wide) {
          operand = stretch.part == 1 ? hn::ShiftRight<8>(operand + splat(128))
                                      : hn::ShiftRight<24>(hn::ShiftLeft<24>(operand));
        }
        column_sums = column_sums + operand;
        word = word | hn::ShiftLeftSame(operand & splat((1 << kBits) - 1), place * kBits);
      }
      store(word, words + step * stretch.pitch + lane);
    }
    store(kBits == 1 ? splat(static_cast<int32_t>(method.inner)) : column_sums * splat(-method.left_zero),
          stretch.initial + lane);
  }
}

}  // namespace layerscope::cpu
