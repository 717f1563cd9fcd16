#pragma once

#include "base/problem.h"
#include "product/convolution.h"
#include "sparse/sparse_tile.h"

namespace layerscope::cpu {

/// For many rows, which meet a block of weights while that is in the first-level cache.
KernelPointer make_sparse_convolution(const Convolution& convolution, Arithmetic arithmetic);

/// For one row of a pointwise layer, which spends its time reading weights and so reads only those that it needs.
KernelPointer make_sparse_row(const Convolution& convolution, Arithmetic arithmetic);

/// The rows of weights in a block of a sparse convolution, which fill half of the smallest first-level cache.
inline int64_t sparse_block_rows(ls_element operand) {
  return std::min<int64_t>(kMostListedColumns, (16 << 10) * 8 / (kSparseWidth * kit::element_bits(operand)));
}

}  // namespace layerscope::cpu
