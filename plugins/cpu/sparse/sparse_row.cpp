#include "sparse/sparse_kernels.h"
#include "sparse/sparse_sums.h"
#include "sparse/sparse_weights.h"

namespace layerscope::cpu {
namespace {

/// Its sums stay in the first-level cache.
constexpr int64_t kWidestStrip = 4096;

/// An item is a strip of outputs.
class SparseRow final : public kit::Kernel {
 public:
  SparseRow(const Convolution& convolution, Arithmetic arithmetic)
      : input_slot_(convolution.input_slot),
        outputs_(convolution.outputs),
        width_(strip_width(convolution)),
        lister_(lister_for(convolution.input.format.element, operand_element(arithmetic), 1)),
        multiply_(sparse_tiles(arithmetic).strip),
        weights_(convolution, operand_element(arithmetic), width_, kMostListedColumns, lister_.channels_at_once),
        layout_(1, 1, kMostListedColumns, operand_element(arithmetic)),
        finisher_(convolution, convolution.is_integer()),
        lists_(thread_scratch_bytes, layout_.bytes()),
        sums_(thread_scratch_bytes, width_),
        spare_(thread_scratch_bytes, kFinishedRows * kPanelWidth) {
    resident_bytes = weights_.bytes();
    phase_items = {weights_.strips()};
  }

  void run(const ls_buffers& buffers, int /*phase*/, int64_t first_item, int64_t end_item) const override {
    const auto* input = static_cast<const uint8_t*>(buffers.tensors[input_slot_]);
    const Lists lists = layout_.in(lists_.in(buffers.thread_scratch));
    uint32_t* sums = sums_.in(buffers.thread_scratch);
    for (int64_t strip = first_item; strip < end_item; ++strip) {
      const int64_t channel = strip * width_;
      std::copy_n(weights_.initial(channel), width_, sums);
      for (const SparseWeights::Block& block : weights_.blocks()) {
        lister_.list({&input, 0, 1, block.pieces, lists});
        multiply_({lists, weights_.at(strip, block), width_, sums});
      }
      for (int64_t first = 0; first < std::min(width_, outputs_ - channel); first += kSparseWidth) {
        const int64_t width = std::min(kSparseWidth, outputs_ - channel - first);
        finish_sparse_sums(finisher_, {sums + first, kSparseWidth, 1, channel + first, width},
                           spare_.in(buffers.thread_scratch), buffers);
      }
    }
  }

 private:
  static int64_t strip_width(const Convolution& convolution) {
    const int64_t strips = round_up(divide_up(convolution.outputs, kWidestStrip), convolution.threads);
    return round_up(divide_up(convolution.outputs, strips), kSparseWidth);
  }

  int input_slot_;
  int64_t outputs_;
  int64_t width_;
  Lister lister_;
  void (*multiply_)(const StripJob& job);
  SparseWeights weights_;
  ListLayout layout_;
  Finisher finisher_;
  Scratch<uint8_t> lists_;
  Scratch<uint32_t> sums_;
  Scratch<uint32_t> spare_;
};

}  // namespace

KernelPointer make_sparse_row(const Convolution& convolution, Arithmetic arithmetic) {
  return std::make_unique<SparseRow>(convolution, arithmetic);
}

}  // namespace layerscope::cpu
