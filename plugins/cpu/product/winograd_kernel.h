#pragma once

#include "base/problem.h"
#include "product/convolution.h"
#include "product/winograd_tiles.h"

namespace layerscope::cpu {

struct WinogradForm {
  TileShape shape;
  Arithmetic arithmetic;

  int64_t tiles_of(const Convolution& convolution) const {
    return convolution.batch * divide_up(convolution.axes[1].outputs, shape.height) *
           divide_up(convolution.axes[2].outputs, shape.width);
  }
  /// In the product of one point of one group.
  int64_t steps_of(const Convolution& convolution) const {
    return divide_up(convolution.inputs / convolution.groups * kit::element_bits(operand_element(arithmetic)), 32);
  }
};

KernelPointer make_winograd(const Convolution& convolution, WinogradForm form);

}  // namespace layerscope::cpu
