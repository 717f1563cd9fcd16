#include "layers/broadcast.h"

#include "layers/range_kernel.h"

namespace layerscope::cpu {

int64_t repeats_of_each_row(const ls_tensor& input, const ls_tensor& output) {
  const int inner = kit::innermost_axis(output);
  const int64_t outer = inner != 0 && input.shape[0] == output.shape[0] ? output.shape[0] : 1;
  const bool gates =
      input.shape[inner] == output.shape[inner] && kit::element_count(input) == outer * output.shape[inner];
  return gates && (inner == 0 || input.shape[0] == outer) ? kit::row_count(output) / outer : 0;
}

Broadcast::Broadcast(const ls_tensor& input, const ls_tensor& output, int64_t& thread_scratch_bytes) : decoder_(input) {
  const kit::Strides strides = dense_strides(input);
  for (int depth = 0; depth < output.rank; ++depth) {
    const int axis = kit::axis_at_depth(output, depth);
    extend(rows_, {output.shape[axis], input.shape[axis] == 1 ? 0 : strides[axis]});
  }
  const bool constant_for_long = !rows_.empty() && rows_.back().stride == 0 && rows_.back().count >= kBlock;
  row_ = constant_for_long ? WalkAxis{1, 1} : take_innermost(rows_);
  if (!rows_.empty() && rows_.back().stride == 0 && row_.count <= 4 * kBlock) {
    period_ = rows_.back().count * row_.count;
    if (period_ < kBlock / 4) period_ = 0;
  }
  spare_ = Scratch<float>(thread_scratch_bytes, kBlock + (period_ > 0 ? row_.count : 0));
}

const float* Broadcast::read(Reading& reading, int64_t position, int64_t count) const {
  if (whole()) return decoder_.view(reading.data, position, count, reading.spare);
  if (period_ > 0) return read_repeated(reading, position);
  float* to = reading.spare;
  for_each_row_part(position, position + count, row_.count, count, [&](int64_t row, int64_t column, int64_t length) {
    if (row_.stride == 0) {
      fill(to, length, *decoder_.view(reading.data, offset_at(rows_, row), 1, to));
    } else {
      decoder_.decode(reading.data, offset_at(rows_, row) + column, length, to);
    }
    to += length;
  });
  return reading.spare;
}

const float* Broadcast::read_repeated(Reading& reading, int64_t position) const {
  const int64_t start = offset_at(rows_, position / row_.count);
  if (start != reading.repeated_from) {
    reading.repeated_from = start;
    decoder_.decode(reading.data, start, row_.count, reading.spare);
    const int64_t wanted = std::min(period_, row_.count + kBlock);
    for (int64_t done = row_.count; done < wanted; done *= 2) {
      copy(reading.spare, reading.spare + done, std::min(done, wanted - done));
    }
  }
  return reading.spare + position % row_.count;
}

}  // namespace layerscope::cpu
