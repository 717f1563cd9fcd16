#pragma once

#include "device_kernel.h"

/// Convolutions and dense layers.
namespace layerscope::opencl {

/// Sets the layouts and returns null, or returns why there is no kernel.
const char* arrange_product(ls_problem& problem, const Device& device);
DeviceKernel prepare_product(KernelBuilder& builder);

}  // namespace layerscope::opencl
