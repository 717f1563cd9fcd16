#pragma once

#include "base/problem.h"
#include "product/convolution.h"
#include "product/tile.h"

namespace layerscope::cpu {

struct WinogradForm {
  int side;  ///< of a tile's outputs: 2 or 4
  Arithmetic arithmetic;

  int64_t points() const { return int64_t{side + 2} * (side + 2); }
  int64_t tiles_of(const Convolution& convolution) const {
    return convolution.batch * divide_up(convolution.axes[1].outputs, side) *
           divide_up(convolution.axes[2].outputs, side);
  }
};

KernelPointer make_winograd(const Convolution& convolution, WinogradForm form);

}  // namespace layerscope::cpu
