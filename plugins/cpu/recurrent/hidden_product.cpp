#include "recurrent/hidden_product.h"

namespace layerscope::cpu {

HiddenProduct::HiddenProduct(const Convolution& dense, int64_t band_rows, int64_t& thread_scratch_bytes)
    : HiddenProduct(dense, bounds_of(dense), band_rows, thread_scratch_bytes) {}

HiddenProduct::HiddenProduct(const Convolution& dense, const WeightBounds& bounds, int64_t band_rows,
                             int64_t& thread_scratch_bytes)
    : arithmetic_(choose_arithmetic(dense, bounds)),
      stager_(dense, operand_element(arithmetic_), band_rows),
      row_offsets_(stager_.row_offsets()),
      product_(dense, bounds, arithmetic_, stager_.operands()),
      multiplier_(dense.outputs),
      offset_(dense.product.offset, dense.outputs),
      staged_(thread_scratch_bytes, stager_.bytes()),
      sums_(thread_scratch_bytes, band_rows * kPanelWidth) {
  for (int64_t channel = 0; channel < dense.outputs; ++channel) {
    multiplier_[channel] = dense.is_integer() ? dense.product.multiplier[channel] : 1;
  }
}

const uint8_t* HiddenProduct::stage(const Band& band, const void* encoded, void* scratch) const {
  stager_.stage(band, encoded, staged_.in(scratch));
  return stager_.start(band, encoded, staged_.in(scratch));
}

void HiddenProduct::multiply(const uint8_t* states, int64_t rows, int64_t first, int64_t end, bool backwards,
                             void* scratch, float* results, int64_t pitch) const {
  const int64_t first_panel = first / kPanelWidth;
  const int64_t last_panel = (end - 1) / kPanelWidth;
  const bool integers = product_.has_integer_sums();
  uint32_t* sums = sums_.in(scratch);
  for (int64_t turn = 0; turn <= last_panel - first_panel; ++turn) {
    const Panel& panel = product_.panels()[backwards ? last_panel - turn : first_panel + turn];
    PackedProduct::Lookahead none;
    product_.multiply(panel, states, row_offsets_.data(), rows, sums, none);
    const int64_t width = panel.padded_width();
    const float* multiplier = &multiplier_[panel.channel];
    const float* offset = &offset_[panel.channel];
    for (int64_t row = 0; row < rows; ++row) {
      generate(results + row * pitch + panel.channel, width, [=](int64_t index) {
        const Words sum = load(sums + row * width + index);
        const Floats value = integers ? to_floats(hn::BitCast(kInts, sum)) : hn::BitCast(kFloats, sum);
        return value * load(multiplier + index) + load(offset + index);
      });
    }
  }
}

}  // namespace layerscope::cpu
