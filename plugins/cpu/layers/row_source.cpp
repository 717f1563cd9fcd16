#include "layers/row_source.h"

#include <algorithm>

#include "layers/range_kernel.h"

namespace layerscope::cpu {

RowSource::RowSource(const ls_tensor& tensor, WalkAxis axis, float fill_value)
    : decoder_(tensor), axis_(std::move(axis)), fill_(fill_value) {
  if (axis_.regular() && axis_.stride == 1) return;
  runs_.assign(axis_.count, 1);
  for (int64_t index = axis_.count - 2; index >= 0; --index) {
    const int64_t here = axis_.offset(index);
    const int64_t next = axis_.offset(index + 1);
    if (here < 0 ? next < 0 : next == here + 1) runs_[index] += runs_[index + 1];
  }
  has_long_runs_ = std::ranges::count(runs_, 1) * 8 <= axis_.count;
  if (!has_long_runs_) plan_gathers();
}

void RowSource::plan_gathers() {
  picks_ = Buffer<int32_t>(axis_.count);
  for_each_block(0, axis_.count, kChunk, [this](int64_t first, int64_t count) {
    int64_t start = INT64_MAX;
    int64_t end = 0;
    for (int64_t index = first; index < first + count; ++index) {
      if (axis_.offset(index) < 0) continue;
      start = std::min(start, axis_.offset(index));
      end = std::max(end, axis_.offset(index) + 1);
    }
    const bool compact = end > start && end - start < kSpan;
    chunks_.push_back(compact ? Chunk{start, end - start} : Chunk{});
    for (int64_t index = first; compact && index < first + count; ++index) {
      picks_[index] = static_cast<int32_t>((axis_.offset(index) < 0 ? end : axis_.offset(index)) - start);
    }
  });
}

void RowSource::read_runs(const void* data, int64_t base, int64_t first, int64_t count, float* values) const {
  for_each_run(base, first, count, [&](int64_t done, int64_t position, int64_t length) {
    if (position < 0) return fill(values + done, length, fill_);
    decoder_.decode(data, position, length, values + done);
  });
}

void RowSource::read(const void* data, int64_t base, int64_t first, int64_t count, float* values, float* span) const {
  if (has_long_runs_ || base < 0) return read_runs(data, base, first, count, values);
  for_each_row_part(first, first + count, kChunk, kChunk, [&](int64_t chunk_index, int64_t column, int64_t length) {
    const Chunk& chunk = chunks_[chunk_index];
    const int64_t start = chunk_index * kChunk + column;
    float* to = values + (start - first);
    if (chunk.length == 0) return read_runs(data, base, start, length, to);
    decoder_.decode(data, base + chunk.start, chunk.length, span);
    span[chunk.length] = fill_;
    const int32_t* picks = &picks_[start];
    generate(to, length, [=](int64_t index) { return hn::GatherIndex(kFloats, span, load(picks + index)); });
  });
}

}  // namespace layerscope::cpu
