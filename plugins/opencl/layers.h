#pragma once

#include "device_kernel.h"

/// The layers without weights. Their kernels take any format and layout.
namespace layerscope::opencl {

/// Sets the output's layout and returns null, or returns why there is no kernel.
const char* arrange_layer(ls_problem& problem);
DeviceKernel prepare_layer(KernelBuilder& builder);

}  // namespace layerscope::opencl
