#include "product/drivers.h"

#include <cmath>

#include "product/cycle_model.h"
#include "product/direct.h"
#include "product/winograd.h"
#include "sparse/sparse.h"

namespace layerscope::cpu {
namespace {

KernelPointer make_fastest(const Convolution& convolution, const WeightBounds& bounds, Arithmetic arithmetic) {
  const double direct = with_weight_traffic(direct_cycles(convolution, arithmetic) * step_cost(arithmetic),
                                            static_cast<double>(weight_bytes(convolution, arithmetic)));
  const bool skips = convolution.product.zero_share > 0 && can_skip_zeros(convolution, bounds, arithmetic);
  const double sparse = skips ? sparse_cycles(convolution, arithmetic) : INFINITY;
  if (KernelPointer kernel = make_winograd_if_faster(convolution, bounds, std::min(direct, sparse))) return kernel;
  return sparse < direct ? make_sparse(convolution, arithmetic) : make_direct(convolution, bounds, arithmetic);
}

}  // namespace

KernelPointer make_driver(Driver driver, const Convolution& convolution, const WeightBounds& bounds,
                          Arithmetic arithmetic) {
  if (driver == Driver::Direct) return make_direct(convolution, bounds, arithmetic);
  if (driver == Driver::Sparse && can_skip_zeros(convolution, bounds, arithmetic)) {
    return make_sparse(convolution, arithmetic);
  }
  KernelPointer kernel = driver == Driver::Winograd ? make_winograd_if_faster(convolution, bounds, INFINITY) : nullptr;
  return kernel ? std::move(kernel) : make_fastest(convolution, bounds, arithmetic);
}

}  // namespace layerscope::cpu
