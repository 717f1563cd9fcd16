#include <algorithm>
#include <array>

#include "base/buffer.h"
#include "base/vector_math.h"
#include "layers/layers.h"
#include "layers/pointwise.h"
#include "layers/range_kernel.h"

namespace layerscope::cpu {
namespace {

/// Any function of two bits is a table of four, which a few instructions apply to whole words.
class BitLogic : public RangeKernel {
 public:
  explicit BitLogic(const ls_problem& problem)
      : RangeKernel(problem, "bit logic"),
        last_input_(problem.layers->input_count - 1),
        row_words_(kit::row_pitch(output_of(problem)) / 32),
        last_word_mask_(~0U >> (32 * row_words_ - kit::row_length(output_of(problem)))) {
    tabulate(problem);
    share_units(kit::row_count(output_of(problem)) * row_words_, 1, kLanes);
  }

 private:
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
    if (last_input_ == 0) {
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
    const auto choose = [](Words bits, Words clear, Words set) { return clear ^ (bits & (clear ^ set)); };
    generate(results + first, end - first, [=, table = table_](int64_t index) {
      const Words low = load(a + first + index);
      return choose(load(b + first + index), choose(low, splat(table[0]), splat(table[1])),
                    choose(low, splat(table[2]), splat(table[3])));
    });
    if (table_[0] == 0 || last_word_mask_ == ~0U) return;
    for (int64_t word = round_up(first + 1, row_words_) - 1; word < end; word += row_words_)
      results[word] &= last_word_mask_;
  }

  int last_input_;
  int64_t row_words_;
  uint32_t last_word_mask_;
  std::array<uint32_t, 4> table_{};
};

}  // namespace

KernelPointer prepare_bit_logic(const ls_problem& problem) {
  const ls_tensor& result = output_of(problem);
  const auto fits = [&](const ls_tensor& tensor) {
    return tensor.format.element == LS_BIT && tensor.format.count == 1 && tensor.layout == result.layout &&
           std::equal(result.shape, result.shape + result.rank, tensor.shape);
  };
  if (!fits(result) || !fits(input_of(problem)) || !fits(input_of(problem, problem.layers->input_count - 1)))
    return nullptr;
  return std::make_unique<BitLogic>(problem);
}

}  // namespace layerscope::cpu
