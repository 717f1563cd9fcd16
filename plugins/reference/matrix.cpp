#include "kernels.h"
#include "product.h"

namespace layerscope::reference {
namespace {

class Dense : public WeightedKernel {
 public:
  Dense(const ls_problem& problem, const ls_dense& layer, int last_axis)
      : WeightedKernel(problem, "dense", Product(layer.product), layer.epilogue, last_axis),
        last_(last_axis),
        row_axes_{0, last_axis - 1} {
    request_precomputation(input().size(row_axes_), input().size(last_));
  }

 private:
  /// Each input row is decoded once.
  void precompute(const ls_buffers& buffers, int64_t row, float* factors) const override {
    for (Index index = input().moved({}, row_axes_, row); index[last_] < input().size(last_); ++index[last_]) {
      factors[index[last_]] = product().factor(buffers, input(), index);
    }
  }

  float product_at(const ls_buffers& buffers, const Index& index) const override {
    return product().apply(index[last_], precomputed(buffers, input().position_of(index, row_axes_)));
  }

  int last_;
  ls_axes row_axes_;
};

class MatMul : public LayerKernel {
 public:
  explicit MatMul(const ls_problem& problem) : LayerKernel(problem, "matmul") {}

 private:
  float result(const ls_buffers& buffers, int /*output*/, const Index& index) const override {
    const Operand& left = input(0);
    const Operand& right = input(1);
    const bool exact = left.has_codes() && right.has_codes();
    const int last = left.rank() - 1;
    Index a = left.broadcast(index);
    Index b = right.broadcast(index);
    Sum sum;
    for (int64_t inner = 0; inner < left.size(last); ++inner) {
      a[last] = b[last - 1] = inner;
      if (exact) {
        sum.integer +=
            static_cast<int64_t>(left.unscaled(buffers, a)) * static_cast<int64_t>(right.unscaled(buffers, b));
      } else {
        sum.real += double{left.value(buffers, a)} * right.value(buffers, b);
      }
    }
    return exact ? static_cast<float>(sum.integer) * (left.scale(a) * right.scale(b)) : static_cast<float>(sum.real);
  }
};

}  // namespace

KernelPointer make_dense(const ls_problem& problem) {
  const ls_layer& layer = problem.layers[0];
  return std::make_unique<Dense>(problem, layer.as.dense, problem.tensors[layer.inputs[0]].rank - 1);
}

KernelPointer make_matmul(const ls_problem& problem) { return std::make_unique<MatMul>(problem); }

}  // namespace layerscope::reference
