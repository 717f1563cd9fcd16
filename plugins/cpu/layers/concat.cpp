#include <algorithm>
#include <vector>

#include "base/codec.h"
#include "layers/layers.h"
#include "layers/range_kernel.h"

namespace layerscope::cpu {
namespace {

/// In memory, each row of the output is a row of every input in turn.
class Concat : public RangeKernel {
 public:
  explicit Concat(const ls_problem& problem)
      : RangeKernel(problem, "concat"), encoder_(output_of(problem)), block_(thread_scratch_bytes, kBlock) {
    const ls_tensor& joined = output_of(problem);
    const int axis = problem.layers->as.axis;
    const int64_t stride = dense_strides(joined)[axis];
    int64_t done = 0;
    for (int index = 0; index < problem.layers->input_count; ++index) {
      const ls_tensor& part = input_of(problem, index);
      const bool sliced = kit::is_per_channel(joined.format) && joined.format.axis == axis;
      const bool copied =
          same_format(part.format, sliced ? slice_of(joined.format, done, part.shape[axis]) : joined.format);
      parts_.push_back({Decoder(part), done * stride, part.shape[axis] * stride,
                        copied ? kit::element_bits(part.format.element) / 8 : 0});
      done += part.shape[axis];
    }
    row_length_ = done * stride;
    copies_all_ = std::ranges::all_of(parts_, [](const Part& part) { return part.copied_bytes > 0; });
    share_elements(joined);
  }

 private:
  struct Part {
    Decoder decoder;
    int64_t start;  ///< in a row of the output
    int64_t length;
    int64_t copied_bytes;  ///< of an element, or 0 if elements pass through floats
  };

  void run_range(const ls_buffers& buffers, int64_t first, int64_t end) const override {
    const int64_t first_row = divide_up(first, row_length_);
    const int64_t end_row = end / row_length_;
    if (!copies_all_ || first_row >= end_row) return run_by_parts(buffers, first, end);
    run_by_parts(buffers, first, first_row * row_length_);
    copy_rows(buffers, first_row, end_row);
    run_by_parts(buffers, end_row * row_length_, end);
  }

  /// Writes the output in order, which memory takes much faster than one part after another.
  void copy_rows(const ls_buffers& buffers, int64_t first_row, int64_t end_row) const {
    auto* to = static_cast<uint8_t*>(output(buffers)) + first_row * row_length_ * parts_[0].copied_bytes;
    for (int64_t row = first_row; row < end_row; ++row) {
      for (size_t index = 0; index < parts_.size(); ++index) {
        const int64_t bytes = parts_[index].length * parts_[index].copied_bytes;
        copy(static_cast<const uint8_t*>(input(buffers, index)) + row * bytes, to, bytes);
        to += bytes;
      }
    }
  }

  void run_by_parts(const ls_buffers& buffers, int64_t first, int64_t end) const {
    for (size_t index = 0; index < parts_.size(); ++index) {
      const Part& part = parts_[index];
      const auto own_before = [&](int64_t position) {
        return position / row_length_ * part.length +
               std::clamp<int64_t>(position % row_length_ - part.start, 0, part.length);
      };
      if (part.length == 0) continue;
      if (part.copied_bytes > 0) {
        copy_part(part, input(buffers, index), output(buffers), own_before(first), own_before(end));
      } else {
        convert_part(part, input(buffers, index), buffers, own_before(first), own_before(end));
      }
    }
  }

  void copy_part(const Part& part, const void* from, void* to, int64_t first, int64_t end) const {
    const int64_t bytes = part.copied_bytes;
    const int64_t pitch = row_length_ * bytes;
    const uint8_t* source = static_cast<const uint8_t*>(from) + first * bytes;
    uint8_t* target = static_cast<uint8_t*>(to) + part.start * bytes;
    for_each_row_part(first * bytes, end * bytes, part.length * bytes, INT64_MAX,
                      [&](int64_t row, int64_t column, int64_t count) {
                        copy(source, target + row * pitch + column, count);
                        source += count;
                      });
  }

  void convert_part(const Part& part, const void* from, const ls_buffers& buffers, int64_t first, int64_t end) const {
    for_each_block(first, end, kBlock, [&](int64_t position, int64_t size) {
      const float* values = part.decoder.view(from, position, size, block_.in(buffers.thread_scratch));
      for_each_row_part(position, position + size, part.length, size, [&](int64_t row, int64_t column, int64_t count) {
        encoder_.encode(values, output(buffers), row * row_length_ + part.start + column, count);
        values += count;
      });
    });
  }

  Encoder encoder_;
  std::vector<Part> parts_;
  int64_t row_length_ = 0;
  bool copies_all_ = false;
  Scratch<float> block_;
};

}  // namespace

KernelPointer prepare_concat(const ls_problem& problem) {
  if (KernelPointer kernel = prepare_bits_as_bytes(problem)) return kernel;
  return std::make_unique<Concat>(problem);
}

}  // namespace layerscope::cpu
