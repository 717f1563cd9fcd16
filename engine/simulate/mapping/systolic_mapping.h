#pragma once

#include "engine/simulate/target.h"
#include "engine/simulate/workload.h"

namespace layerscope {

/// One use of the array, and where it lies among the others.
struct Fold {
  int64_t rows = 0;  ///< in use
  int64_t columns = 0;
  bool first_down = true;
  bool last_down = true;
  bool first_across = true;
  bool first_round = true;
};

/// A layer as products of M × K and K × N matrices, cut into folds: for each round and group, across, then down. It
/// holds no cycle counts.
class SystolicMapping {
 public:
  SystolicMapping(const SystolicArray& array, const Workload& work);

  int64_t rounds;  ///< planes that cannot share one product
  int64_t lanes;   ///< narrow operands that one element takes at once
  int64_t m;
  int64_t n;
  int64_t k;           ///< in words of `lanes` operands
  int64_t down = 0;    ///< the one of the three that lies along the array's rows
  int64_t across = 0;  ///< along its columns
  int64_t time = 0;    ///< and the one that streams through

  int64_t folds() const;
  /// What the fold moves to and from DDR, given what the buffers still hold.
  int64_t ddr_bits(const Fold& fold) const;

 private:
  SystolicArray array_;
  Workload work_;
  int64_t input_bits_;  ///< of one product, where windows that overlap share their values
};

/// What a layer on the vector unit moves to and from DDR.
inline int64_t vector_ddr_bits(const Workload& work) { return work.input_bits() + work.output_bits(); }

}  // namespace layerscope
