#pragma once

#include <span>

#include "engine/execute/executor.h"

namespace layerscope {

/// left · rightᵀ on the engine's own kernels, which use the whole instruction set where Eigen is built for the
/// baseline. Matrices are row-major. One thread at a time may use it.
class MatrixProduct {
 public:
  /// Packs `right` for left sides of that many rows.
  MatrixProduct(int64_t left_rows, Tensor right);

  /// Fill it, then multiply. It starts as zeros and keeps its contents.
  std::span<float> left() { return executor_.input(); }
  std::span<const float> multiply();

 private:
  Executor executor_;
};

}  // namespace layerscope
