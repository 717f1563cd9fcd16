#include "layers/fibers.h"

#include <array>

namespace layerscope::cpu {
namespace {

constexpr int64_t kFiberTile = 4 * kBlock;

}  // namespace

FiberShape::FiberShape(const ls_problem& problem) : outer(1), length(1), inner(1) {
  const ls_tensor& tensor = input_of(problem);
  const ls_axes axes = axes_of(*problem.layers);
  int64_t* side = &outer;
  for (int depth = 0; depth < tensor.rank; ++depth) {
    const int axis = kit::axis_at_depth(tensor, depth);
    const bool taken = axis >= axes.first && axis <= axes.last;
    (taken ? length : *side) *= tensor.shape[axis];
    if (taken) side = &inner;
  }
}

// A slab is one index of the outer axis. A tile is some whole slabs or, if one is too large, some of its columns.
FiberKernel::FiberKernel(const ls_problem& problem, const char* kernel_name, int64_t element_work)
    : RangeKernel(problem, kernel_name),
      shape_(problem),
      result_length_(problem.layers->operation == LS_REDUCE ? 1 : shape_.length),
      encoder_(output_of(problem)) {
  const int64_t length = std::max<int64_t>(shape_.length, 1);
  tile_columns_ = std::min(shape_.inner, std::max<int64_t>(kFiberTile / length / 32, 1) * 32);
  tile_slabs_ = std::max<int64_t>(kFiberTile / (length * shape_.inner), 1);
  const int64_t tile = tile_slabs_ * tile_columns_;
  values_ = Scratch<float>(thread_scratch_bytes, tile * length);
  results_ = Scratch<float>(thread_scratch_bytes, tile * result_length_);
  share_units(shape_.outer * divide_up(shape_.inner, tile_columns_), (length * tile_columns_ + kLanes) * element_work);
}

template <typename BundleAt>
void FiberKernel::compute_each(int64_t count, BundleAt bundle_at) const {
  using Bundle = decltype(bundle_at(0));
  for_each_block(0, count, kMostBundles, [&](int64_t first, int64_t size) {
    std::array<Bundle, kMostBundles> bundles;
    for (int64_t index = 0; index < size; ++index) bundles[index] = bundle_at(first + index);
    compute(std::span<const Bundle>(bundles.data(), size));
  });
}

void FiberKernel::run_range(const ls_buffers& buffers, int64_t first, int64_t end) const {
  if (tile_columns_ == shape_.inner) {
    return for_each_block(first, end, tile_slabs_,
                          [&](int64_t slab, int64_t count) { run_slabs(buffers, slab, count); });
  }
  const int64_t tiles = divide_up(shape_.inner, tile_columns_);
  for (int64_t tile = first; tile < end; ++tile) {
    const int64_t column = tile % tiles * tile_columns_;
    run_columns(buffers, tile / tiles, column, std::min(tile_columns_, shape_.inner - column));
  }
}

void FiberKernel::run_slabs(const ls_buffers& buffers, int64_t first, int64_t count) const {
  const int64_t slab_size = shape_.length * shape_.inner;
  const int64_t result_size = result_length_ * shape_.inner;
  const float* values =
      decoder().view(input(buffers), first * slab_size, count * slab_size, values_.in(buffers.thread_scratch));
  float* results = encoder_.target(output(buffers), first * result_size, results_.in(buffers.thread_scratch));
  if (shape_.inner == 1) {
    compute_each(count, [&](int64_t slab) {
      return AlongFiber{values + slab * slab_size, results + slab * result_size, shape_.length};
    });
  } else {
    for (int64_t slab = 0; slab < count; ++slab) {
      compute_columns(values + slab * slab_size, results + slab * result_size, shape_.inner);
    }
  }
  write(buffers, results, first * result_size, count * result_size);
}

void FiberKernel::run_columns(const ls_buffers& buffers, int64_t slab, int64_t first, int64_t count) const {
  float* values = values_.in(buffers.thread_scratch);
  float* results = results_.in(buffers.thread_scratch);
  for (int64_t row = 0; row < shape_.length; ++row) {
    decoder().decode(input(buffers), (slab * shape_.length + row) * shape_.inner + first, count, values + row * count);
  }
  compute_columns(values, results, count);
  for (int64_t row = 0; row < result_length_; ++row) {
    write(buffers, results + row * count, (slab * result_length_ + row) * shape_.inner + first, count);
  }
}

void FiberKernel::compute_columns(const float* values, float* results, int64_t count) const {
  compute_each(divide_up(count, kLanes), [&](int64_t vector) {
    const int64_t column = vector * kLanes;
    return AcrossFibers{values + column, results + column, shape_.length, count, count - column};
  });
}

void FiberKernel::write(const ls_buffers& buffers, float* results, int64_t position, int64_t count) const {
  finish(results, position, count);
  encoder_.encode(results, output(buffers), position, count);
}

}  // namespace layerscope::cpu
