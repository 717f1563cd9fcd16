#pragma once

#include <layerscope/elementary.h>

#include <array>
#include <vector>

#include "base/problem.h"

namespace layerscope::cpu {

/// A product posed as a dense layer without an epilogue, from tensor 0 to fp32 in tensor 1.
class BareDense {
 public:
  BareDense(const ls_product& product, const ls_tensor& input, int threads)
      : low_(product.weights.rows, -kit::kInfinity),
        high_(product.weights.rows, kit::kInfinity),
        tensors_{input, input},
        layer_{LS_DENSE, 1, 1, kSlots.data(), &kSlots[1]},
        problem_{1, 2, &layer_, tensors_.data(), threads} {
    tensors_[1].shape[input.rank - 1] = product.weights.rows;
    tensors_[1].format = {LS_F32};
    layer_.as.dense = {product, {.low = low_.data(), .high = high_.data()}};
  }
  ~BareDense() = default;
  BareDense(const BareDense&) = delete;
  BareDense& operator=(const BareDense&) = delete;

  const ls_problem& problem() const { return problem_; }

 private:
  static constexpr std::array<int32_t, 2> kSlots{0, 1};

  std::vector<float> low_;
  std::vector<float> high_;
  std::array<ls_tensor, 2> tensors_;
  ls_layer layer_;
  ls_problem problem_;
};

}  // namespace layerscope::cpu
