#include <algorithm>
#include <array>

#include "base/buffer.h"
#include "base/vector_math.h"
#include "layers/broadcast.h"
#include "layers/layers.h"
#include "layers/pointwise.h"
#include "layers/range_kernel.h"

namespace layerscope::cpu {
namespace {

/// Any function of two bits is a table of four, which a few instructions apply to whole words.
class BitLogic : public RangeKernel {
 public:
  /// Input `gate` has a row for each `repeats` rows of the output, or if that is 0, the output's shape.
  BitLogic(const ls_problem& problem, int gate, int64_t repeats)
      : RangeKernel(problem, "bit logic"),
        last_input_(problem.layers->input_count - 1),
        gate_(gate),
        repeats_(repeats),
        row_words_(kit::row_pitch(output_of(problem)) / 32),
        last_word_mask_(~0U >> (32 * row_words_ - kit::row_length(output_of(problem)))),
        repeated_(thread_scratch_bytes, kBlockWords + 2 * row_words_) {
    tabulate(problem);
    share_units(kit::row_count(output_of(problem)) * row_words_, 1, kLanes);
  }

 private:
  static constexpr int64_t kBlockWords = 256;

  void tabulate(const ls_problem& problem) {
    const auto value = [&](int operand, int bit) {
      const ls_format& format = input_of(problem, operand).format;
      return kit::value_of(format, 0, bit != 0 ? 1 : format.lowest);
    };
    Buffer<float> a(4);
    Buffer<float> b(4);
    for (int entry = 0; entry < 4; ++entry) {
      a[entry] = value(0, entry & 1);
      b[entry] = value(last_input_, entry & 2);
    }
    if (problem.layers->operation == LS_SCALE_SHIFT) {
      const ls_scale_shift& layer = problem.layers->as.scale_shift;
      for (int entry = 0; entry < 4; ++entry) a[entry] = a[entry] * layer.scale[0] + layer.shift[0];
      activate(layer.activation, a.data(), a.data(), 4);
    } else if (last_input_ == 0) {
      activate(problem.layers->as.activate, a.data(), a.data(), 4);
    } else {
      combine(problem.layers->as.elementwise, a.data(), b.data(), a.data(), 4);
    }
    for (int entry = 0; entry < 4; ++entry) {
      table_[entry] = kit::code_of(output_of(problem).format, 0, a[entry]) == 1 ? ~0U : 0U;
    }
  }

  void run_range(const ls_buffers& buffers, int64_t first, int64_t end) const override {
    const auto* a = static_cast<const uint32_t*>(input(buffers));
    const auto* b = static_cast<const uint32_t*>(input(buffers, last_input_));
    auto* results = static_cast<uint32_t*>(output(buffers));
    if (repeats_ == 0) {
      apply(a + first, b + first, results + first, end - first);
    } else {
      uint32_t* repeated = repeated_.in(buffers.thread_scratch);
      for_each_row_part(first, end, repeats_ * row_words_, INT64_MAX,
                        [&](int64_t gate_row, int64_t start, int64_t count) {
                          for (int64_t word = 0; word < std::min(count, kBlockWords) + row_words_; word += row_words_) {
                            copy((gate_ == 0 ? a : b) + gate_row * row_words_, repeated + word, row_words_);
                          }
                          start += gate_row * repeats_ * row_words_;
                          for_each_block(start, start + count, kBlockWords, [&](int64_t word, int64_t size) {
                            const uint32_t* gates = repeated + word % row_words_;
                            apply(gate_ == 0 ? gates : a + word, gate_ == 0 ? b + word : gates, results + word, size);
                          });
                        });
    }
    if (table_[0] == 0 || last_word_mask_ == ~0U) return;
    for (int64_t word = round_up(first + 1, row_words_) - 1; word < end; word += row_words_)
      results[word] &= last_word_mask_;
  }

  void apply(const uint32_t* a, const uint32_t* b, uint32_t* results, int64_t count) const {
    const auto choose = [](Words bits, Words clear, Words set) { return clear ^ (bits & (clear ^ set)); };
    generate(results, count, [=, table = table_](int64_t index) {
      const Words low = load(a + index);
      return choose(load(b + index), choose(low, splat(table[0]), splat(table[1])),
                    choose(low, splat(table[2]), splat(table[3])));
    });
  }

  int last_input_;
  int gate_;
  int64_t repeats_;
  int64_t row_words_;
  uint32_t last_word_mask_;
  Scratch<uint32_t> repeated_;
  std::array<uint32_t, 4> table_{};
};

}  // namespace

KernelPointer prepare_bit_logic(const ls_problem& problem) {
  const ls_tensor& result = output_of(problem);
  const int last = problem.layers->input_count - 1;
  if (problem.layers->operation == LS_SCALE_SHIFT && problem.layers->as.scale_shift.count > 1) return nullptr;
  // The sign of a product of signs does not depend on their scales.
  const bool multiplies_signs = last == 1 && problem.layers->as.elementwise.kind == LS_MULTIPLY &&
                                problem.layers->as.elementwise.activation.kind == LS_IDENTITY &&
                                kit::is_sign(input_of(problem, 0).format) &&
                                kit::is_sign(input_of(problem, 1).format) && kit::is_sign(result.format);
  const auto fits = [&](const ls_tensor& tensor) {
    return tensor.format.element == LS_BIT && (tensor.format.count == 1 || multiplies_signs) &&
           tensor.layout == result.layout;
  };
  if (!fits(result) || !fits(input_of(problem)) || !fits(input_of(problem, last))) return nullptr;
  const auto is_whole = [&](int input) {
    return kit::element_count(input_of(problem, input)) == kit::element_count(result);
  };
  const int gate = is_whole(0) ? last : 0;
  if (is_whole(gate)) return std::make_unique<BitLogic>(problem, gate, 0);
  const int64_t repeats = repeats_of_each_row(input_of(problem, gate), result);
  return repeats > 0 && is_whole(1 - gate) ? std::make_unique<BitLogic>(problem, gate, repeats) : nullptr;
}

}  // namespace layerscope::cpu
