#include <array>
#include <optional>
#include <type_traits>

#include "base/codec.h"
#include "base/vector_math.h"
#include "layers/layers.h"
#include "layers/pointwise.h"
#include "layers/range_kernel.h"

namespace layerscope::cpu {
namespace {

/// activation(x), or with `affine`, activation(x * factor + term).
class Pointwise : public RangeKernel {
 public:
  Pointwise(const ls_problem& problem, const ls_activation& activation, std::optional<AxisTable> affine)
      : RangeKernel(problem, affine ? "scale and shift" : "activate"),
        decoder_(input_of(problem)),
        encoder_(output_of(problem)),
        activation_(activation),
        affine_(std::move(affine)),
        block_(thread_scratch_bytes, kBlock) {
    share_elements(output_of(problem), work_of(activation));
  }

 private:
  void run_range(const ls_buffers& buffers, int64_t first, int64_t end) const override {
    float* block = block_.in(buffers.thread_scratch);
    for_each_block(first, end, kBlock, [&](int64_t position, int64_t count) {
      const float* values = decoder_.view(input(buffers), position, count, block);
      float* results = encoder_.target(output(buffers), position, block);
      if (affine_) affine_->apply(values, position, count, results);
      activate(activation_, affine_ ? results : values, results, count);
      encoder_.encode(results, output(buffers), position, count);
    });
  }

  Decoder decoder_;
  Encoder encoder_;
  ls_activation activation_;
  std::optional<AxisTable> affine_;
  Scratch<float> block_;
};

template <typename From, typename To>
void look_up(const To* table, int64_t /*used*/, const From* codes, To* results, int64_t count) {
#pragma GCC unroll 4
  for (int64_t index = 0; index < count; ++index) {
    results[index] = table[static_cast<std::make_unsigned_t<From>>(codes[index])];
  }
}

#if HWY_TARGET == HWY_AVX3
/// The 128 entries that each code's low bits choose from. Not every processor with VNNI has the instruction.
HWY_INLINE Vector<uint8_t> look_up_half(Vector<uint8_t> front, Vector<uint8_t> back, Vector<uint8_t> codes) {
  asm("vpermi2b %2, %1, %0" : "+v"(codes.raw) : "v"(front.raw), "v"(back.raw));
  return codes;
}

void look_up_in_registers(const uint8_t* table, const uint8_t* codes, uint8_t* results, int64_t count) {
  const std::array quarters{load(table), load(table + 64), load(table + 128), load(table + 192)};
  generate(results, count, [=](int64_t index) {
    const auto code = load(codes + index);
    return hn::IfThenElse(hn::TestBit(code, splat<uint8_t>(128)), look_up_half(quarters[2], quarters[3], code),
                          look_up_half(quarters[0], quarters[1], code));
  });
}
#endif

#if HWY_TARGET != HWY_EMU128
/// A byte shuffle looks up 16 entries at once, so narrow codes need few.
void look_up(const uint8_t* table, int64_t used, const uint8_t* codes, uint8_t* results, int64_t count) {
#if HWY_TARGET == HWY_AVX3
  if (__builtin_cpu_supports("avx512vbmi")) return look_up_in_registers(table, codes, results, count);
#endif
  const Tag<uint8_t> tag;
  generate(results, count, [=](int64_t index) {
    const auto code = load(codes + index);
    const auto column = code & splat<uint8_t>(15);
    auto row_start = code ^ column;
    auto result = hn::Zero(tag);
    for (int64_t row = 0; row < used; row += 16, row_start -= splat<uint8_t>(16)) {
      const auto entries = hn::TableLookupBytes(hn::LoadDup128(tag, table + row), column);
      result = hn::IfThenElse(row_start == hn::Zero(tag), entries, result);
    }
    return result;
  });
}
#endif

/// Codes to codes, each side with one scale.
template <typename From, typename To>
class LookupTable : public RangeKernel {
 public:
  explicit LookupTable(const ls_problem& problem)
      : RangeKernel(problem, "lookup table"), table_(kEntries), used_(input_of(problem).format.highest + 1) {
    Buffer<From> codes(kEntries);
    for (int64_t index = 0; index < kEntries; ++index) codes[index] = static_cast<From>(index);
    Buffer<float> values(kEntries);
    Decoder(input_of(problem)).decode(codes.data(), 0, kEntries, values.data());
    activate(problem.layers->as.activate, values.data(), values.data(), kEntries);
    Encoder(output_of(problem)).encode(values.data(), table_.data(), 0, kEntries);
    resident_bytes = table_.bytes();
    share_elements(output_of(problem));
  }

 private:
  static constexpr int64_t kEntries = int64_t{1} << 8 * sizeof(From);

  void run_range(const ls_buffers& buffers, int64_t first, int64_t end) const override {
    look_up(table_.data(), used_, static_cast<const From*>(input(buffers)) + first,
            static_cast<To*>(output(buffers)) + first, end - first);
  }

  Buffer<To> table_;
  int64_t used_;
};

bool has_whole_codes_of_one_scale(const ls_format& format) {
  return (format.element == LS_U8 || format.element == LS_I16) && format.count == 1;
}

template <typename From>
KernelPointer make_lookup_table(const ls_problem& problem) {
  if (output_of(problem).format.element == LS_U8) return std::make_unique<LookupTable<From, uint8_t>>(problem);
  return std::make_unique<LookupTable<From, int16_t>>(problem);
}

}  // namespace

KernelPointer prepare_activate(const ls_problem& problem) {
  if (KernelPointer kernel = prepare_bit_logic(problem)) return kernel;
  const ls_activation& activation = problem.layers->as.activate;
  const ls_format& from = input_of(problem).format;
  const ls_format& to = output_of(problem).format;
  if (has_whole_codes_of_one_scale(from) && has_whole_codes_of_one_scale(to)) {
    // But for shuffles from bytes to bytes, a table is slower than a clamp or a few multiplications.
    if (from.element == LS_U8 && (to.element == LS_U8 || is_costly(activation)))
      return make_lookup_table<uint8_t>(problem);
    if (is_costly(activation)) return make_lookup_table<int16_t>(problem);
  }
  return std::make_unique<Pointwise>(problem, activation, std::nullopt);
}

KernelPointer prepare_scale_shift(const ls_problem& problem) {
  if (KernelPointer kernel = prepare_bit_logic(problem)) return kernel;
  if (KernelPointer kernel = prepare_channel_affine(problem)) return kernel;
  const ls_scale_shift& layer = problem.layers->as.scale_shift;
  return std::make_unique<Pointwise>(problem, layer.activation,
                                     AxisTable(input_of(problem), layer.axis, layer.count, layer.scale, layer.shift));
}

}  // namespace layerscope::cpu
