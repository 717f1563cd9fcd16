#include <layerscope/elementary.h>

#include "kernels.h"
#include "layer_kernel.h"

namespace layerscope::reference {
namespace {

class Reshape : public LayerKernel {
 public:
  explicit Reshape(const ls_problem& problem) : LayerKernel(problem, "reshape") {}

 private:
  float result(const ls_buffers& buffers, int /*output*/, const Index& index) const override {
    const int64_t position = output().position_of(index, output().all_axes());
    return input().value(buffers, input().moved({}, input().all_axes(), position));
  }
};

class Remap : public LayerKernel {
 public:
  Remap(const ls_problem& problem, const ls_remap& layer)
      : LayerKernel(problem, "remap"), sources_(copy_of(layer.source, output().rank())), fill_(layer.fill) {
    for (int axis = 0; axis < output().rank(); ++axis)
      indices_.push_back(copy_of(layer.indices[axis], output().size(axis)));
  }

 private:
  float result(const ls_buffers& buffers, int /*output*/, const Index& index) const override {
    Index read{};
    for (int axis = 0; axis < output().rank(); ++axis) {
      const int32_t position = indices_[axis][index[axis]];
      if (position < 0) return fill_;
      read[sources_[axis]] = position;
    }
    return input().value(buffers, read);
  }

  std::vector<int32_t> sources_;
  std::vector<std::vector<int32_t>> indices_;
  float fill_;
};

class Concat : public LayerKernel {
 public:
  explicit Concat(const ls_problem& problem) : LayerKernel(problem, "concat"), axis_(problem.layers[0].as.axis) {
    for (const Operand& part : inputs()) starts_.push_back(starts_.back() + part.size(axis_));
  }

 private:
  float result(const ls_buffers& buffers, int /*output*/, const Index& index) const override {
    const auto part = std::ranges::upper_bound(starts_, index[axis_]) - starts_.begin() - 1;
    Index read = index;
    read[axis_] -= starts_[part];
    return inputs()[part].value(buffers, read);
  }

  int axis_;
  std::vector<int64_t> starts_{0};
};

class Gather : public LayerKernel {
 public:
  explicit Gather(const ls_problem& problem) : LayerKernel(problem, "gather"), axis_(problem.layers[0].as.axis) {}

 private:
  /// Works on row-major positions, since a scalar position or result arrives with rank 1.
  float result(const ls_buffers& buffers, int /*output*/, const Index& index) const override {
    const Operand& positions = input(1);
    const int64_t size = input().size(axis_);
    const int64_t slice = input().size(ls_axes{axis_ + 1, input().rank() - 1});
    const int64_t written = output().position_of(index, output().all_axes());
    const int64_t outer = written / slice / positions.count();
    const Index chooser = positions.moved({}, positions.all_axes(), written / slice % positions.count());
    const double position = std::rint(positions.value(buffers, chooser));
    if (!(position >= static_cast<double>(-size) && position < static_cast<double>(size))) return kit::kNan;
    const int64_t chosen = static_cast<int64_t>(position) + (position < 0 ? size : 0);
    return input().value(buffers,
                         input().moved({}, input().all_axes(), (outer * size + chosen) * slice + written % slice));
  }

  int axis_;
};

class Interpolate : public LayerKernel {
 public:
  Interpolate(const ls_problem& problem, const ls_interpolate& layer) : LayerKernel(problem, "interpolate") {
    for (int axis = 2; axis < output().rank(); ++axis)
      positions_[axis] = copy_of(layer.positions[axis - 2], output().size(axis));
  }

 private:
  float result(const ls_buffers& buffers, int /*output*/, const Index& index) const override {
    return blend(buffers, index, 2);
  }

  /// `index` is the input's before `axis`, and the output's from there on.
  float blend(const ls_buffers& buffers, Index index, int axis) const {
    if (axis == input().rank()) return input().value(buffers, index);
    const float position = positions_[axis][index[axis]];
    const float whole = std::floor(position);
    index[axis] = static_cast<int64_t>(whole);
    const float lower = blend(buffers, index, axis + 1);
    index[axis] = std::min(index[axis] + 1, input().size(axis) - 1);
    const float upper = blend(buffers, index, axis + 1);
    return lower + (upper - lower) * (position - whole);
  }

  std::array<std::vector<float>, LS_MAX_RANK> positions_;
};

}  // namespace

KernelPointer make_reshape(const ls_problem& problem) { return std::make_unique<Reshape>(problem); }
KernelPointer make_concat(const ls_problem& problem) { return std::make_unique<Concat>(problem); }
KernelPointer make_gather(const ls_problem& problem) { return std::make_unique<Gather>(problem); }

KernelPointer make_remap(const ls_problem& problem) {
  return std::make_unique<Remap>(problem, problem.layers[0].as.remap);
}

KernelPointer make_interpolate(const ls_problem& problem) {
  return std::make_unique<Interpolate>(problem, problem.layers[0].as.interpolate);
}

}  // namespace layerscope::reference
