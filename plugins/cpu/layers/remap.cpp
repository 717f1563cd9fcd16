#include <algorithm>
#include <array>

#include "base/transpose.h"
#include "layers/layers.h"
#include "layers/range_kernel.h"
#include "layers/row_source.h"

// Convert, reshape and remap are one thing: a walk over the input in the output's memory order.
namespace layerscope::cpu {
namespace {

struct Movement {
  const char* name;
  Walk walk;
  int64_t base = 0;
  float fill = 0;
  kit::Scaling scaling = kit::Scaling::Multiply;
  bool keeps_codes = false;
};

/// Joins inner axes into one table until a row is long enough to pay for finding it.
WalkAxis take_row(Walk& walk) {
  WalkAxis row = take_innermost(walk);
  while (!walk.empty() && row.count < 128 && row.count * walk.back().count <= 65536) {
    const WalkAxis outer = take_innermost(walk);
    WalkAxis joined{outer.count * row.count, row.stride};
    for (int64_t index = 0; index < joined.count; ++index) {
      const int64_t offset = outer.offset(index / row.count) + row.offset(index % row.count);
      joined.offsets.push_back(offset < 0 ? WalkAxis::kFill : offset);
    }
    row = std::move(joined);
  }
  return row;
}

/// For walks whose innermost axis is also the input's.
class RowMover : public RangeKernel {
 public:
  RowMover(const ls_problem& problem, Movement movement)
      : RangeKernel(problem, movement.name),
        source_(input_of(problem), take_row(movement.walk), movement.fill),
        encoder_(output_of(problem), movement.scaling),
        rows_(std::move(movement.walk)),
        base_(movement.base),
        copied_bytes_(movement.keeps_codes && source_.has_long_runs() ? kit::element_bits(encoder_.element()) / 8 : 0),
        block_(thread_scratch_bytes, kBlock),
        span_(thread_scratch_bytes, RowSource::kSpan) {
    share_elements(output_of(problem));
  }

 private:
  void run_range(const ls_buffers& buffers, int64_t first, int64_t end) const override {
    if (copied_bytes_ > 0) return copy_runs(buffers, first, end);
    float* block = block_.in(buffers.thread_scratch);
    for_each_block(first, end, kBlock, [&](int64_t position, int64_t count) {
      const float* values = read(buffers, position, count, encoder_.target(output(buffers), position, block));
      encoder_.encode(values, output(buffers), position, count);
    });
  }

  const float* read(const ls_buffers& buffers, int64_t position, int64_t count, float* spare) const {
    if (rows_.empty() && source_.contiguous()) {
      return source_.decoder().view(input(buffers), base_ + position, count, spare);
    }
    float* to = spare;
    for_each_row_part(position, position + count, source_.count(), count,
                      [&](int64_t row, int64_t column, int64_t part) {
                        source_.read(input(buffers), base_ + offset_at(rows_, row), column, part, to,
                                     span_.in(buffers.thread_scratch));
                        to += part;
                      });
    return spare;
  }

  void copy_runs(const ls_buffers& buffers, int64_t first, int64_t end) const {
    const auto* from = static_cast<const uint8_t*>(input(buffers));
    auto* to = static_cast<uint8_t*>(output(buffers));
    float* fills = block_.in(buffers.thread_scratch);
    fill(fills, kBlock, source_.fill_value());
    for_each_row_part(first, end, source_.count(), kBlock, [&](int64_t row, int64_t column, int64_t count) {
      const int64_t start = row * source_.count() + column;
      source_.for_each_run(base_ + offset_at(rows_, row), column, count, [&](int64_t done, int64_t at, int64_t length) {
        if (at < 0) return encoder_.encode(fills, to, start + done, length);
        copy(from + at * copied_bytes_, to + (start + done) * copied_bytes_, length * copied_bytes_);
      });
    });
  }

  RowSource source_;
  Encoder encoder_;
  Walk rows_;
  int64_t base_;
  int64_t copied_bytes_;  ///< of an element, or 0 if elements pass through floats
  Scratch<float> block_;
  Scratch<float> span_;
};

bool has_fill(const Walk& walk) {
  return std::ranges::any_of(
      walk, [](const WalkAxis& axis) { return std::ranges::count(axis.offsets, WalkAxis::kFill) > 0; });
}

/// For walks on which an outer axis is the input's innermost. It moves tiles of that axis by the innermost one.
class Transposer : public RangeKernel {
 public:
  Transposer(const ls_problem& problem, Movement movement, size_t read_depth)
      : RangeKernel(problem, movement.name),
        source_(input_of(problem), movement.walk[read_depth], movement.fill),
        encoder_(output_of(problem), movement.scaling),
        written_(take_innermost(movement.walk)),
        base_(movement.base),
        copies_(movement.keeps_codes && source_.contiguous() && !has_fill(movement.walk) && !has_fill({written_})),
        tile_written_(written_.count <= kMostRows ? written_.count : kMostRows),
        tile_read_(std::min(kTile / tile_written_ / kLanes * kLanes, source_.count())),
        before_(thread_scratch_bytes, kTile),
        after_(thread_scratch_bytes, kTile),
        span_(thread_scratch_bytes, RowSource::kSpan) {
    int64_t stride = kit::element_count(output_of(problem));
    for (size_t depth = 0; depth < movement.walk.size(); ++depth) {
      stride /= movement.walk[depth].count;
      if (depth == read_depth) {
        read_stride_ = stride;
      } else {
        planes_in_.push_back(movement.walk[depth]);
        planes_out_.push_back({movement.walk[depth].count, stride});
      }
    }
    const int64_t planes = kit::element_count(output_of(problem)) / (source_.count() * written_.count);
    share_units(planes * read_tiles() * written_tiles(), tile_read_ * tile_written_);
  }

 private:
  static constexpr int64_t kTile = 3072;
  static constexpr int64_t kMostRows = 64;

  int64_t read_tiles() const { return divide_up(source_.count(), tile_read_); }
  int64_t written_tiles() const { return divide_up(written_.count, tile_written_); }

  void run_range(const ls_buffers& buffers, int64_t first, int64_t end) const override {
    for (int64_t tile = first; tile < end; ++tile) {
      const int64_t strip = tile / written_tiles();
      move_tile(buffers, strip / read_tiles(), strip % read_tiles() * tile_read_,
                tile % written_tiles() * tile_written_);
    }
  }

  void move_tile(const ls_buffers& buffers, int64_t plane, int64_t first_read, int64_t first_written) const {
    const int64_t columns = std::min(tile_read_, source_.count() - first_read);
    const int64_t row_count = std::min(tile_written_, written_.count - first_written);
    const int64_t base = base_ + offset_at(planes_in_, plane);
    const int64_t position = offset_at(planes_out_, plane) + first_read * read_stride_ + first_written;
    const auto copy_tile = [&]<typename Lane>(Lane* to) {
      std::array<const Lane*, kMostRows> rows{};
      for (int64_t row = 0; row < row_count; ++row) {
        rows[row] = static_cast<const Lane*>(input(buffers)) + base + written_.offset(first_written + row) + first_read;
      }
      transpose(rows.data(), row_count, columns, to + position, read_stride_);
    };
    void* data = output(buffers);
    if (copies_ && kit::element_bits(encoder_.element()) == 8) return copy_tile(static_cast<uint8_t*>(data));
    if (copies_ && kit::element_bits(encoder_.element()) == 16) return copy_tile(static_cast<uint16_t*>(data));

    std::array<const float*, kMostRows> rows{};
    for (int64_t row = 0; row < row_count; ++row) {
      float* spare = before_.in(buffers.thread_scratch) + row * columns;
      rows[row] = read(buffers, base + written_.offset(first_written + row), first_read, columns, spare);
    }
    if (encoder_.element() == LS_F32) {
      return transpose(rows.data(), row_count, columns, static_cast<float*>(data) + position, read_stride_);
    }
    float* turned = after_.in(buffers.thread_scratch);
    transpose(rows.data(), row_count, columns, turned, row_count);
    if (row_count == read_stride_) return encoder_.encode(turned, data, position, columns * row_count);
    for (int64_t column = 0; column < columns; ++column) {
      encoder_.encode(turned + column * row_count, data, position + column * read_stride_, row_count);
    }
  }

  const float* read(const ls_buffers& buffers, int64_t base, int64_t first, int64_t count, float* spare) const {
    if (source_.contiguous() && base >= 0) return source_.decoder().view(input(buffers), base + first, count, spare);
    source_.read(input(buffers), base, first, count, spare, span_.in(buffers.thread_scratch));
    return spare;
  }

  RowSource source_;
  Encoder encoder_;
  WalkAxis written_;
  Walk planes_in_;
  Walk planes_out_;
  int64_t base_;
  bool copies_;              ///< elements need not pass through floats
  int64_t read_stride_ = 0;  ///< in the output
  int64_t tile_written_;
  int64_t tile_read_;
  Scratch<float> before_;
  Scratch<float> after_;
  Scratch<float> span_;
};

KernelPointer make_mover(const ls_problem& problem, Movement movement) {
  const Walk& walk = movement.walk;
  const auto densest = std::ranges::min_element(
      walk, {}, [](const WalkAxis& axis) { return axis.count > 1 && axis.stride > 0 ? axis.stride : INT64_MAX; });
  if (walk.size() < 2 || densest == walk.end() - 1) return std::make_unique<RowMover>(problem, std::move(movement));
  const auto depth = static_cast<size_t>(densest - walk.begin());
  return std::make_unique<Transposer>(problem, std::move(movement), depth);
}

/// The input's elements in the order that `layout` would store them.
Walk walk_in_layout(const ls_tensor& input, ls_layout layout) {
  const kit::Strides strides = dense_strides(input);
  ls_tensor arranged = input;
  arranged.layout = layout;
  Walk walk;
  for (int depth = 0; depth < input.rank; ++depth) {
    const int axis = kit::axis_at_depth(arranged, depth);
    extend(walk, {input.shape[axis], strides[axis]});
  }
  return walk;
}

void add_remapped_axis(Movement& movement, const int32_t* indices, int64_t count, int64_t stride) {
  const int64_t step = count > 1 ? indices[1] - indices[0] : 0;
  bool regular = indices[0] >= 0 && step >= 0;
  for (int64_t index = 1; index < count; ++index) regular &= indices[index] == indices[0] + index * step;
  if (regular) {
    movement.base += indices[0] * stride;
    return extend(movement.walk, {count, step * stride});
  }
  WalkAxis axis{count, stride};
  for (int64_t index = 0; index < count; ++index) {
    axis.offsets.push_back(indices[index] < 0 ? WalkAxis::kFill : indices[index] * stride);
  }
  extend(movement.walk, std::move(axis));
}

bool remap_keeps_codes(const ls_format& from, const ls_format& to, const ls_remap& remap) {
  if (!kit::is_per_channel(from) || !kit::is_per_channel(to)) return same_codes(from, to);
  if (remap.source[to.axis] != from.axis) return false;
  for (int32_t index = 0; index < to.count; ++index) {
    const int32_t source = remap.indices[to.axis][index];
    if (source >= 0 && !same_codes(slice_of(from, source, 1), slice_of(to, index, 1))) return false;
  }
  return true;
}

}  // namespace

KernelPointer prepare_convert(const ls_problem& problem) {
  const ls_tensor& from = input_of(problem);
  const ls_tensor& to = output_of(problem);
  return make_mover(problem, {.name = "convert",
                              .walk = walk_in_layout(from, to.layout),
                              .scaling = kit::Scaling::Divide,
                              .keeps_codes = same_format(from.format, to.format)});
}

KernelPointer prepare_reshape(const ls_problem& problem) {
  const ls_tensor& from = input_of(problem);
  return make_mover(problem, {.name = "reshape",
                              .walk = walk_in_layout(from, LS_PLAIN),
                              .keeps_codes = !kit::is_per_channel(from.format) &&
                                             same_codes(from.format, output_of(problem).format)});
}

KernelPointer prepare_remap(const ls_problem& problem) {
  if (KernelPointer kernel = prepare_bits_as_bytes(problem)) return kernel;
  const ls_remap& remap = problem.layers->as.remap;
  const ls_tensor& from = input_of(problem);
  const ls_tensor& to = output_of(problem);
  const kit::Strides strides = dense_strides(from);
  Movement movement{
      .name = "remap", .fill = remap.fill, .keeps_codes = remap_keeps_codes(from.format, to.format, remap)};
  for (int depth = 0; depth < to.rank; ++depth) {
    const int axis = kit::axis_at_depth(to, depth);
    add_remapped_axis(movement, remap.indices[axis], to.shape[axis], strides[remap.source[axis]]);
  }
  return make_mover(problem, std::move(movement));
}

}  // namespace layerscope::cpu
