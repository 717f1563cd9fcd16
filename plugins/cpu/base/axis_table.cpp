#include "base/axis_table.h"

#include <algorithm>

#include "base/problem.h"

namespace layerscope::cpu {

AxisTable::AxisTable(const ls_tensor& tensor, int axis, int64_t count, const float* factors, const float* terms)
    : count_(std::max<int64_t>(count, 1)) {
  if (count > 1) stride_ = std::max<int64_t>(dense_strides(tensor)[axis], 1);
  const int64_t copies = unrolled() ? stride_ : kLanes;
  const int64_t size = count * copies + (unrolled() ? kBlock : 0);
  factors_ = Buffer<float>(size);
  terms_ = Buffer<float>(size);
  for (int64_t index = 0; index < size; ++index) {
    factors_[index] = factors[index / copies % count];
    terms_[index] = terms[index / copies % count];
  }
}

void AxisTable::apply(const float* values, int64_t position, int64_t count, float* results) const {
  for (int64_t done = 0; done < count;) {
    const Run run = at(position + done);
    const int64_t length = std::min(count - done, run.length);
    generate(results + done, length,
             [=](int64_t index) { return load(values + done + index) * run.factor(index) + run.term(index); });
    done += length;
  }
}

}  // namespace layerscope::cpu
