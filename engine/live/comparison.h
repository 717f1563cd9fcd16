#pragma once

#include <vector>

#include "engine/graph/format.h"
#include "engine/live/feature_maps.h"

namespace layerscope {

/// One layer's output for one frame, as the file's precision and as the recipe give it.
struct LayerComparison {
  FeatureMaps exact;
  FeatureMaps rounded;
  double sqnr_db = 0;
  double cosine = 1;
  double clipped_share = 0;            ///< of the exact values, those that lie outside the output format's range
  std::vector<double> channel_errors;  ///< root mean square, for each map
};

/// `channel_axis` is −1 if unknown.
LayerComparison compare_layer(int layer, Tensor exact, Tensor rounded, const Format& format, int channel_axis);

/// How often the recipe's best class was that of the file's precision, over the frames that were compared.
struct LiveAgreement {
  int frames = 0;
  int agreeing = 0;
};

}  // namespace layerscope
