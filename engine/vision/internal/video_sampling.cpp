#include "engine/vision/internal/video_sampling.h"

#include "engine/vision/internal/location.h"
#include "engine/vision/internal/video_reader.h"

namespace layerscope {

std::string sample_video(const std::string& location, int limit, const std::function<void(const Frame&)>& visit,
                         const Progress& progress) {
  constexpr int64_t kStepWithoutLength = 3;
  VideoReader video(location);
  const int64_t length = video.frame_count() > 0 ? video.frame_count() : limit * kStepWithoutLength;
  const int64_t count = std::min<int64_t>(limit, length);
  int64_t visited = 0;
  for (; visited < count; ++visited) {
    progress("Calibrating", visited, count);
    video.skip_to(visited * length / count);
    const std::optional<Frame> frame = video.next();
    if (!frame) break;
    visit(*frame);
  }
  return concatenate(counted(visited, "frame"), " of ", video.info().name);
}

}  // namespace layerscope
