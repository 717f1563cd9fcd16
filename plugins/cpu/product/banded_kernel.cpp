#include "product/banded_kernel.h"

namespace layerscope::cpu {

void BandedKernel::divide_work(Split split, int64_t bands, int64_t panels, int64_t band_bytes, int threads) {
  split_ = split;
  bands_ = bands;
  panels_ = panels;
  band_bytes_ = round_up(band_bytes, LS_ALIGNMENT);
  if (split == Split::ByPanels) {
    parts_ = divide_up(threads, bands);
    memory_ = {shared_scratch_bytes, bands * band_bytes_};
    phase_items = {band_bytes > 0 ? bands * parts_ : 0, bands * panels};
  } else {
    memory_ = {thread_scratch_bytes, band_bytes_};
    phase_items = {split == Split::ByBands ? bands : 1};
  }
}

void BandedKernel::run(const ls_buffers& buffers, int phase, int64_t first_item, int64_t end_item) const {
  if (split_ == Split::ByPanels) {
    uint8_t* memory = memory_.in(buffers.shared_scratch);
    for (int64_t item = first_item; item < end_item; ++item) {
      const int64_t band = phase == 0 ? item / parts_ : item % bands_;
      if (phase == 0) prepare_band(buffers, band, memory + band * band_bytes_, item % parts_, parts_);
      if (phase == 1) compute(buffers, band, item / bands_, memory + band * band_bytes_);
    }
    return;
  }
  uint8_t* memory = memory_.in(buffers.thread_scratch);
  for (int64_t band = first_item; band < (split_ == Split::None ? bands_ : end_item); ++band) {
    prepare_band(buffers, band, memory, 0, 1);
    for (int64_t panel = 0; panel < panels_; ++panel) compute(buffers, band, panel, memory);
  }
}

}  // namespace layerscope::cpu
