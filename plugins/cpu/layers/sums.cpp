#include "layers/sums.h"

#include <vector>

namespace layerscope::cpu {

SumTerms::SumTerms(const ls_tensor& input, const ls_tensor& output, ls_axes axes)
    : exact_(has_one_scale_over(input.format, axes)), decoder_(exact_ ? Decoder::unscaled(input) : Decoder(input)) {
  if (!exact_) return;
  const std::vector<float> zeros(input.format.count);
  scales_ = AxisTable(output, input.format.axis, input.format.count, input.format.scale, zeros.data());
}

}  // namespace layerscope::cpu
