#pragma once

#include <layerscope/kernel.h>

#include "base/buffer.h"

namespace layerscope::cpu {

/// A product whose input is prepared band by band, and then meets each panel of the weights.
class BandedKernel : public kit::Kernel {
 public:
  void run(const ls_buffers& buffers, int phase, int64_t first_item, int64_t end_item) const final;

 protected:
  enum class Split {
    None,      ///< too little work to share
    ByBands,   ///< each thread prepares its own bands and reads all the weights
    ByPanels,  ///< the threads prepare every band together, and each reads its own weights
  };

  /// Sets the phases and reserves `band_bytes` for each band that is in use at once.
  void divide_work(Split split, int64_t bands, int64_t panels, int64_t band_bytes, int threads);

  virtual void prepare_band(const ls_buffers& buffers, int64_t band, uint8_t* memory, int64_t part,
                            int64_t parts) const = 0;
  virtual void compute(const ls_buffers& buffers, int64_t band, int64_t panel, uint8_t* memory) const = 0;

 private:
  Split split_ = Split::None;
  int64_t bands_ = 0;
  int64_t panels_ = 0;
  int64_t parts_ = 1;
  int64_t band_bytes_ = 0;
  Scratch<uint8_t> memory_;
};

}  // namespace layerscope::cpu
