#include <layerscope/elementary.h>

#include <cmath>

#include "base/codec.h"
#include "layers/layers.h"
#include "layers/range_kernel.h"

namespace layerscope::cpu {
namespace {

class Gather : public RangeKernel {
 public:
  explicit Gather(const ls_problem& problem)
      : RangeKernel(problem, "gather"),
        source_(input_of(problem)),
        indices_(input_of(problem, 1)),
        encoder_(output_of(problem)),
        axis_size_(input_of(problem).shape[problem.layers->as.axis]),
        index_count_(kit::element_count(input_of(problem, 1))),
        slice_(kit::size_of_axes(input_of(problem), problem.layers->as.axis + 1, input_of(problem).rank)),
        block_(thread_scratch_bytes, kBlock) {
    share_elements(output_of(problem), 1 + 32 / slice_);
  }

 private:
  void run_range(const ls_buffers& buffers, int64_t first, int64_t end) const override {
    for_each_block(first, end, kBlock, [&](int64_t position, int64_t size) {
      float* values = encoder_.target(output(buffers), position, block_.in(buffers.thread_scratch));
      float* to = values;
      for_each_row_part(position, position + size, slice_, size, [&](int64_t row, int64_t column, int64_t count) {
        read_slice(buffers, row, column, count, to);
        to += count;
      });
      encoder_.encode(values, output(buffers), position, size);
    });
  }

  void read_slice(const ls_buffers& buffers, int64_t row, int64_t column, int64_t count, float* to) const {
    float spare = 0;
    double index = std::rint(*indices_.view(input(buffers, 1), row % index_count_, 1, &spare));
    if (index < 0) index += static_cast<double>(axis_size_);
    if (!(index >= 0 && index < static_cast<double>(axis_size_))) return fill(to, count, kit::kNan);
    const int64_t slice = row / index_count_ * axis_size_ + static_cast<int64_t>(index);
    source_.decode(input(buffers), slice * slice_ + column, count, to);
  }

  Decoder source_;
  Decoder indices_;
  Encoder encoder_;
  int64_t axis_size_;
  int64_t index_count_;
  int64_t slice_;
  Scratch<float> block_;
};

}  // namespace

KernelPointer prepare_gather(const ls_problem& problem) { return std::make_unique<Gather>(problem); }

}  // namespace layerscope::cpu
