#pragma once

#include <functional>
#include <string>

#include "engine/graph/model.h"
#include "engine/graph/progress.h"
#include "engine/vision/frame.h"

namespace layerscope {

/// Whether its brightness hardly varies, as behind a lens cap.
bool is_blank(const Frame& frame);

/// The bundled samples that suit a model: kSampleDigits for one with a small grey input, else kSamplePhotos.
std::string bundled_samples_for(const Model& model);

/// Visits up to `limit` pictures, one at a time, spread evenly over a folder, a video or an image; bundled samples
/// give varied crops. Unreadable pictures are skipped and counted; a location without any picture is refused.
/// Returns a description such as "100 images in calibration".
std::string sample_frames(const std::string& location, int limit, const std::function<void(const Frame&)>& visit,
                          const Progress& progress = ignore_progress);

}  // namespace layerscope
