#include "engine/vision/sampling.h"

#include <cmath>

#include "engine/vision/image_file.h"
#include "engine/vision/internal/location.h"
#include "engine/vision/internal/samples.h"
#include "engine/vision/internal/video_sampling.h"

namespace layerscope {
namespace {

using FrameVisitor = std::function<void(const Frame&)>;

constexpr std::string_view kSamplingActivity = "Calibrating";

std::string sample_folder(const std::string& folder, int limit, const FrameVisitor& visit, const Progress& progress) {
  const std::vector<std::filesystem::path> paths = require_images(folder);
  const int64_t count = std::min<int64_t>(limit, std::ssize(paths));
  int64_t unreadable = 0;
  std::string cause;
  for (int64_t index = 0; index < count; ++index) {
    progress(kSamplingActivity, index, count);
    Frame frame;
    try {
      frame = read_image(paths[index * std::ssize(paths) / count]);
    } catch (const Error& error) {
      cause = error.what();
      ++unreadable;
      continue;
    }
    visit(frame);
  }
  if (unreadable == count) refuse("No image in ", folder, " can be read. ", cause);
  return concatenate(counted(count - unreadable, "image"),
                     count < std::ssize(paths) ? concatenate(" of ", paths.size()) : "", " in ", short_name(folder),
                     unreadable > 0 ? concatenate(" (", unreadable, " unreadable left out)") : "");
}

/// Steps of unrelated irrational sizes cover the views evenly, and alike on every machine.
std::string sample_bundled(const std::string& location, int limit, const FrameVisitor& visit,
                           const Progress& progress) {
  const BundledSamples samples(location);
  for (int index = 0; index < limit; ++index) {
    progress(kSamplingActivity, index, limit);
    const auto spread = [&](double prime) { return std::fmod(index * std::sqrt(prime), 1.0); };
    visit(samples.view(index, index < samples.size() ? SampleView{} : SampleView{spread(2), spread(3), spread(5)}));
  }
  return concatenate(counted(limit, "crop"), " of the ", samples.name());
}

}  // namespace

bool is_blank(const Frame& frame) {
  constexpr double kLeastDeviation = 4;
  const auto count = static_cast<double>(frame.width) * frame.height;
  double sum = 0;
  double squares = 0;
  for (size_t index = 0; index < frame.rgb.size(); index += Frame::kChannels) {
    const double level = (frame.rgb[index] + frame.rgb[index + 1] + frame.rgb[index + 2]) / 3.0;
    sum += level;
    squares += level * level;
  }
  return squares / count - std::pow(sum / count, 2) < kLeastDeviation * kLeastDeviation;
}

std::string bundled_samples_for(const Model& model) {
  const Graph& graph = model.graph;
  const auto image = graph.inputs.empty() ? std::nullopt : as_image(graph.shape(graph.inputs.front().value));
  constexpr int kLargestDigitSide = 64;
  return image && image->channels == 1 && image->width <= kLargestDigitSide ? kSampleDigits : kSamplePhotos;
}

std::string sample_frames(const std::string& location, int limit, const FrameVisitor& visit, const Progress& progress) {
  if (limit < 1) refuse("At least one picture must be sampled, not ", limit);
  switch (kind_of_location(location)) {
    case SourceKind::Camera:
      refuse(location, " names a camera or is missing; give a folder, a video or an image");
    case SourceKind::Image:
      visit(read_image(location));
      return "the image " + short_name(location);
    case SourceKind::Folder:
      return sample_folder(location, limit, visit, progress);
    case SourceKind::Samples:
      return sample_bundled(location, limit, visit, progress);
    case SourceKind::Video:
    case SourceKind::Stream:
      break;
  }
  return sample_video(location, limit, visit, progress);
}

}  // namespace layerscope
