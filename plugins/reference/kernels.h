#pragma once

#include <layerscope/kernel.h>

#include <memory>

/// One kernel for each ls_operation. Each takes the problem's first layer.
namespace layerscope::reference {

using KernelPointer = std::unique_ptr<kit::Kernel>;

KernelPointer make_convolution(const ls_problem& problem);
KernelPointer make_dense(const ls_problem& problem);
KernelPointer make_matmul(const ls_problem& problem);
KernelPointer make_pool(const ls_problem& problem);
KernelPointer make_elementwise(const ls_problem& problem);
KernelPointer make_activate(const ls_problem& problem);
KernelPointer make_scale_shift(const ls_problem& problem);
KernelPointer make_convert(const ls_problem& problem);
KernelPointer make_reshape(const ls_problem& problem);
KernelPointer make_remap(const ls_problem& problem);
KernelPointer make_concat(const ls_problem& problem);
KernelPointer make_gather(const ls_problem& problem);
KernelPointer make_interpolate(const ls_problem& problem);
KernelPointer make_reduce(const ls_problem& problem);
KernelPointer make_softmax(const ls_problem& problem);
KernelPointer make_layer_norm(const ls_problem& problem);
KernelPointer make_lrn(const ls_problem& problem);
KernelPointer make_recurrent(const ls_problem& problem);

}  // namespace layerscope::reference
