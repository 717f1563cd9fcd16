#include "engine/vision/internal/samples.h"

#include <cmath>
#include <numbers>

#include "engine/platform/locations.h"
#include "engine/vision/image_file.h"
#include "engine/vision/internal/location.h"
#include "engine/vision/resize.h"

namespace layerscope {
namespace {

constexpr double kSampleRate = 30;
constexpr int kFramesPerSample = 120;

class SampleSource final : public Source {
 public:
  explicit SampleSource(const std::string& location) : samples_(location) {}

  SourceInfo info() const override {
    return {SourceKind::Samples, samples_.name(), counted(samples_.size(), "image"), kSampleRate};
  }

  std::optional<Frame> read() override {
    const int64_t index = frame_ / kFramesPerSample;
    const double progress = static_cast<double>(frame_++ % kFramesPerSample) / kFramesPerSample;
    const double angle = std::numbers::pi * (progress + 0.7 * static_cast<double>(index));
    Frame frame = samples_.view(index, {.zoom = 0.15 + 0.3 * (index % 2 == 0 ? progress : 1 - progress),
                                        .x = 0.5 + 0.5 * std::cos(angle),
                                        .y = 0.5 + 0.5 * std::sin(angle)});
    frame.captured = FrameClock::now();
    return frame;
  }

 private:
  BundledSamples samples_;
  int64_t frame_ = 0;
};

}  // namespace

BundledSamples::BundledSamples(const std::string& location) {
  const bool digits = location == kSampleDigits;
  name_ = digits ? "bundled digits" : "bundled photographs";
  smallest_share_ = digits ? 0.75 : 0.35;
  for (const auto& path : require_images(resource_directory() / "samples" / (digits ? "digits" : "photos"))) {
    pictures_.push_back(read_image(path));
  }
}

Frame BundledSamples::view(int64_t index, const SampleView& view) const {
  const Frame& picture = pictures_[index % size()];
  const double share = std::lerp(1.0, smallest_share_, view.zoom);
  const auto axis = [&](int size, double position) {
    return AxisResize::whole((1 - share) * size * position, share * size, size);
  };
  return resize(picture, axis(picture.width, view.x), axis(picture.height, view.y), Preprocessing::Filter::Bilinear);
}

std::unique_ptr<Source> open_samples(const std::string& location) { return std::make_unique<SampleSource>(location); }

}  // namespace layerscope
