#include <layerscope/activations.h>

#include <array>
#include <optional>

#include "base/codec.h"
#include "base/vector_math.h"
#include "layers/broadcast.h"
#include "layers/layers.h"
#include "layers/range_kernel.h"

namespace layerscope::cpu {
namespace {

/// One vector of a table's entries. As a local variable it stays in registers, which a table that stores might
/// overwrite cannot.
class HeldEntries {
 public:
  HWY_INLINE explicit HeldEntries(const AxisTable::Run& run) {
    store(run.factor(0), factors_.data());
    store(run.term(0), terms_.data());
  }
  HWY_INLINE AxisTable::Run run() const { return {factors_.data(), terms_.data(), 0, INT64_MAX}; }

 private:
  std::array<float, kLanes> factors_;
  std::array<float, kLanes> terms_;
};

/// A squeeze-excite product or a batch norm with the channels innermost. It takes a vector of channels down a band of
/// pixels, so that an element costs one load and one store.
template <ls_element kElement>
class Channelwise : public RangeKernel {
 public:
  /// `operand` is the index of the large input.
  Channelwise(const ls_problem& problem, int operand, int64_t rows_per_gate)
      : RangeKernel(problem, problem.layers->operation == LS_SCALE_SHIFT ? "scale and shift" : "multiply"),
        operand_(operand),
        channels_(kit::row_length(output_of(problem))),
        rows_per_gate_(rows_per_gate),
        band_rows_(std::max<int64_t>(kBandBytes / kit::row_bytes(output_of(problem)), 16)),
        decoder_(input_of(problem, operand)),
        encoder_(output_of(problem)),
        gates_(thread_scratch_bytes, channels_) {
    if (problem.layers->operation == LS_SCALE_SHIFT) {
      const ls_scale_shift& layer = problem.layers->as.scale_shift;
      affine_ = AxisTable(output_of(problem), layer.axis, layer.count, layer.scale, layer.shift);
      if (layer.activation.kind == LS_CLAMP) clamp_ = {layer.activation.alpha, layer.activation.beta};
    } else {
      gate_decoder_.emplace(input_of(problem, 1 - operand));
    }
    share_units(kit::row_count(output_of(problem)), channels_ / 2);
  }

 private:
  /// Of each tensor, so that both stay in the first-level cache until their lines are used up.
  static constexpr int64_t kBandBytes = 8 << 10;

  void run_range(const ls_buffers& buffers, int64_t first, int64_t end) const override {
    for_each_row_part(first, end, rows_per_gate_, INT64_MAX, [&](int64_t gate, int64_t start, int64_t count) {
      const int64_t first_row = gate * rows_per_gate_ + start;
      if (!gate_decoder_) {
        return stream(buffers, first_row, count, [this](int64_t channel) {
          const AxisTable::Run run = affine_.at(channel);
          return [factor = run.factor(0), term = run.term(0), clamp = clamp_](Floats x) {
            return clamp(x * factor + term);
          };
        });
      }
      const float* gates = gate_decoder_->view(input(buffers, 1 - operand_), gate * channels_, channels_,
                                               gates_.in(buffers.thread_scratch));
      stream(buffers, first_row, count,
             [gates](int64_t channel) { return [factor = load(gates + channel)](Floats x) { return x * factor; }; });
    });
  }

  /// `function_at(channel)` gives the function for a vector of channels.
  template <typename FunctionAt>
  void stream(const ls_buffers& buffers, int64_t first_row, int64_t row_count, FunctionAt function_at) const {
    const int64_t channels = channels_;
    for_each_block(first_row, first_row + row_count, band_rows_, [&](int64_t row, int64_t rows) {
      for (int64_t channel = 0; channel < channels; channel += kLanes) {
        Reader<kElement> read = decoder_.reader<kElement>(input(buffers, operand_), channel);
        Writer<kElement> write = encoder_.writer<kElement>(output(buffers), channel);
        const auto function = function_at(channel);
        const auto run = [&] {
          const int64_t count = channels - channel;
          const int64_t end = (row + rows) * channels;
          for (int64_t index = row * channels; index < end; index += channels)
            write(function(read(index)), index, count);
        };
        if constexpr (kElement == LS_BF16) {
          run();
        } else {
          const HeldEntries decoding(read.table);
          const HeldEntries encoding(write.table);
          read.table = decoding.run();
          write.table = encoding.run();
          run();
        }
      }
    });
  }

  int operand_;
  int64_t channels_;
  int64_t rows_per_gate_;
  int64_t band_rows_;
  Decoder decoder_;
  Encoder encoder_;
  std::optional<Decoder> gate_decoder_;
  AxisTable affine_;
  kit::Activator<LS_CLAMP, VectorMath> clamp_{-kit::kInfinity, kit::kInfinity};
  Scratch<float> gates_;
};

KernelPointer make_channelwise(const ls_problem& problem, int operand, int64_t rows_per_gate) {
  const ls_tensor& from = input_of(problem, operand);
  const ls_tensor& to = output_of(problem);
  const auto scales_lie_in_rows = [](const ls_tensor& tensor) {
    return !kit::is_per_channel(tensor.format) || tensor.format.axis == kit::innermost_axis(tensor);
  };
  constexpr int64_t kFewestRows = 8;
  if (rows_per_gate < kFewestRows || kit::row_length(to) < kLanes || from.layout != to.layout ||
      from.format.element != to.format.element || !scales_lie_in_rows(from) || !scales_lie_in_rows(to)) {
    return nullptr;
  }
  if (to.format.element == LS_U8) return std::make_unique<Channelwise<LS_U8>>(problem, operand, rows_per_gate);
  if (to.format.element == LS_I16) return std::make_unique<Channelwise<LS_I16>>(problem, operand, rows_per_gate);
  if (to.format.element == LS_BF16) return std::make_unique<Channelwise<LS_BF16>>(problem, operand, rows_per_gate);
  return nullptr;
}

}  // namespace

KernelPointer prepare_channel_product(const ls_problem& problem, int operand) {
  const ls_elementwise& layer = problem.layers->as.elementwise;
  if (layer.kind != LS_MULTIPLY || layer.activation.kind != LS_IDENTITY ||
      kit::element_count(input_of(problem, operand)) != kit::element_count(output_of(problem))) {
    return nullptr;
  }
  return make_channelwise(problem, operand, repeats_of_each_row(input_of(problem, 1 - operand), output_of(problem)));
}

KernelPointer prepare_channel_affine(const ls_problem& problem) {
  const ls_scale_shift& layer = problem.layers->as.scale_shift;
  const ls_tensor& to = output_of(problem);
  if (layer.activation.kind > LS_CLAMP || (layer.count > 1 && layer.axis != kit::innermost_axis(to))) return nullptr;
  return make_channelwise(problem, 0, kit::row_count(to));
}

}  // namespace layerscope::cpu
