#include "engine/live/internal/range_finders.h"

#include <algorithm>
#include <cmath>

#include "engine/execute/calibrator.h"
#include "engine/vision/preprocess.h"
#include "engine/vision/sampling.h"
#include "engine/workflow/ranges.h"
#include "engine/workflow/samples.h"

namespace layerscope {
namespace {

std::string describe_frames(const Frames& frames) {
  if (frames.size() == 1) return "1 frame of the stream";
  const std::chrono::duration<double> span = frames.back()->captured - frames.front()->captured;
  return concatenate(frames.size(), " frames from the last ", std::ceil(span.count()), " s of the stream");
}

}  // namespace

RangeFinder ranges_from_path(std::string path) {
  return [path = std::move(path)](const Model& model, Planner& planner, const Progress& progress) {
    return calibrate_on_path(model, planner, path, progress);
  };
}

RangeFinder ranges_from_frames(Frames frames) {
  return [frames = std::move(frames)](const Model& model, Planner& planner, const Progress& progress) {
    const ImageInput input = require_picture_input(model);
    if (frames.empty()) refuse("The stream has no frames to calibrate on yet");
    if (std::ranges::all_of(frames, [](const auto& frame) { return is_blank(*frame); })) {
      refuse("The stream is blank, so its ranges would fit no real picture. Is the lens covered?");
    }
    Calibrator calibrator(planner);
    for (int64_t index = 0; index < std::ssize(frames); ++index) {
      progress("Calibrating", index, std::ssize(frames));
      preprocess(*frames[index], model.preprocessing, input, calibrator.input());
      calibrator.observe();
    }
    return calibrator.finish(describe_frames(frames));
  };
}

}  // namespace layerscope
