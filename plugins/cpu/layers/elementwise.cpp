#include <layerscope/activations.h>
#include <layerscope/arithmetic.h>

#include <array>
#include <functional>

#include "base/vector_math.h"
#include "layers/broadcast.h"
#include "layers/layers.h"
#include "layers/pointwise.h"
#include "layers/range_kernel.h"

namespace layerscope::cpu {
namespace {

/// The activation if it is a clamp, which costs nothing beside the loads; otherwise one that does nothing.
kit::Activator<LS_CLAMP, VectorMath> clamp_in(const ls_activation& activation) {
  if (activation.kind == LS_CLAMP) return {activation.alpha, activation.beta};
  return {-kit::kInfinity, kit::kInfinity};
}

const char* name_of(ls_elementwise_kind kind) {
  constexpr std::array kNames{"add",   "subtract", "multiply", "divide", "min",   "max",  "power",
                              "prelu", "and",      "or",       "xor",    "equal", "less", "less or equal"};
  return kNames[kind];
}

class Elementwise : public RangeKernel {
 public:
  /// `a` is the index of the input that goes first.
  Elementwise(const ls_problem& problem, int a)
      : RangeKernel(problem, name_of(problem.layers->as.elementwise.kind)),
        layer_(problem.layers->as.elementwise),
        a_index_(a),
        a_(input_of(problem, a), output_of(problem), thread_scratch_bytes),
        b_(input_of(problem, 1 - a), output_of(problem), thread_scratch_bytes),
        encoder_(output_of(problem)),
        block_(thread_scratch_bytes, kBlock),
        in_registers_(is_common(layer_) && is_whole_bytes(a_) && encoder_.element() == LS_U8) {
    share_elements(output_of(problem), layer_.kind == LS_POWER ? 4 : work_of(layer_.activation));
  }

 private:
  static bool is_common(const ls_elementwise& layer) {
    return layer.kind == LS_ADD ? layer.activation.kind <= LS_CLAMP
                                : layer.kind == LS_MULTIPLY && layer.activation.kind == LS_IDENTITY;
  }
  static bool is_whole_bytes(const Broadcast& operand) {
    return operand.whole() && operand.decoder().element() == LS_U8;
  }

  void run_range(const ls_buffers& buffers, int64_t first, int64_t end) const override {
    Broadcast::Reading a = a_.begin(input(buffers, a_index_), buffers.thread_scratch);
    Broadcast::Reading b = b_.begin(input(buffers, 1 - a_index_), buffers.thread_scratch);
    while (first < end) {
      const int64_t count = std::min({end - first, a_.available(first), b_.available(first)});
      first += in_registers_ ? run_bytes(a, b, output(buffers), first, count) : run_block(a, b, buffers, first, count);
    }
  }

  // These return how many elements they did.

  int64_t run_block(Broadcast::Reading& a, Broadcast::Reading& b, const ls_buffers& buffers, int64_t position,
                    int64_t count) const {
    float* results = encoder_.target(output(buffers), position, block_.in(buffers.thread_scratch));
    combine(layer_, a_.read(a, position, count), b_.read(b, position, count), results, count);
    encoder_.encode(results, output(buffers), position, count);
    return count;
  }

  /// Sums and products of bytes never store their floats.
  int64_t run_bytes(const Broadcast::Reading& a, Broadcast::Reading& b, void* data, int64_t position,
                    int64_t count) const {
    const auto left = a_.decoder().reader<LS_U8>(a.data, position);
    const auto write = encoder_.writer<LS_U8>(data, position);
    count = std::min({count, left.table.length, write.table.length});
    const auto run_with = [&](auto right) {
      if (layer_.kind == LS_MULTIPLY) return stream(left, right, write, count, std::multiplies());
      if (layer_.activation.kind == LS_IDENTITY) return stream(left, right, write, count, std::plus());
      stream(left, right, write, count,
             [clamp = clamp_in(layer_.activation)](Floats x, Floats y) { return clamp(x + y); });
    };
    if (is_whole_bytes(b_)) {
      const auto right = b_.decoder().reader<LS_U8>(b.data, position);
      count = std::min(count, right.table.length);
      run_with(right);
    } else {
      run_with(Reader<LS_F32>{b_.read(b, position, count)});
    }
    return count;
  }

  template <typename Right, typename Function>
  static void stream(Reader<LS_U8> left, Right right, Writer<LS_U8> write, int64_t count, Function function) {
    for (int64_t index = 0; index < count; index += kLanes)
      write(function(left(index), right(index)), index, count - index);
  }

  ls_elementwise layer_;
  int a_index_;
  Broadcast a_;
  Broadcast b_;
  Encoder encoder_;
  Scratch<float> block_;
  bool in_registers_;
};

}  // namespace

void combine(const ls_elementwise& layer, const float* a, const float* b, float* to, int64_t count) {
  const auto clamp = clamp_in(layer.activation);
  kit::with_combiner<VectorMath>(layer.kind, [=](auto combiner) {
    generate(to, count, [=](int64_t index) { return clamp(combiner(load(a + index), load(b + index))); });
  });
  if (layer.activation.kind != LS_CLAMP) activate(layer.activation, to, to, count);
}

KernelPointer prepare_elementwise(const ls_problem& problem) {
  if (KernelPointer kernel = prepare_bit_logic(problem)) return kernel;
  const ls_elementwise_kind kind = problem.layers->as.elementwise.kind;
  const bool larger_first = (kind == LS_ADD || kind == LS_MULTIPLY) &&
                            kit::element_count(input_of(problem, 1)) > kit::element_count(input_of(problem, 0));
  if (KernelPointer kernel = prepare_channel_product(problem, larger_first ? 1 : 0)) return kernel;
  return std::make_unique<Elementwise>(problem, larger_first ? 1 : 0);
}

}  // namespace layerscope::cpu
