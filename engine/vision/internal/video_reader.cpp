#include "engine/vision/internal/video_reader.h"

#include <filesystem>

#include "engine/graph/error.h"
#include "engine/platform/urls.h"
#include "engine/vision/internal/location.h"
#include "engine/vision/internal/opencv.h"

namespace layerscope {
namespace {

constexpr int kStreamTimeoutMs = 5000;
constexpr double kAssumedVideoRate = 25;
constexpr double kFastestVideoRate = 240;  // streams without a rate report their clock, such as 90,000
constexpr int64_t kFramesWorthASeek = 60;

/// FFmpeg shows any long text file as a terminal animation.
bool shows_text(const cv::VideoCapture& capture) {
  return capture.get(cv::CAP_PROP_FOURCC) == cv::VideoWriter::fourcc('a', 'n', 's', 'i');
}

class VideoSource final : public Source {
 public:
  explicit VideoSource(std::string location)
      : location_(std::move(location)), reader_(std::make_unique<VideoReader>(location_)) {}

  SourceInfo info() const override { return reader_->info(); }

  std::optional<Frame> read() override {
    if (auto frame = reader_->next()) return frame;
    if (info().is_live()) refuse("The stream ", info().name, " stopped");
    reader_ = std::make_unique<VideoReader>(location_);  // not every container can seek
    return reader_->next();
  }

 private:
  std::string location_;
  std::unique_ptr<VideoReader> reader_;
};

}  // namespace

VideoReader::VideoReader(const std::string& location) {
  const bool is_remote = is_url(location);
  const std::string name = is_remote ? location_without_credentials(location) : short_name(location);
  // An absolute path keeps FFmpeg from reading "12:30.mp4" as a protocol and an address.
  capture_.open(is_remote ? location : std::filesystem::absolute(location).string(), cv::CAP_FFMPEG,
                {cv::CAP_PROP_OPEN_TIMEOUT_MSEC, kStreamTimeoutMs, cv::CAP_PROP_READ_TIMEOUT_MSEC, kStreamTimeoutMs});
  if (shows_text(capture_) || !capture_.read(picture_)) {
    if (is_remote) refuse("Cannot open the stream ", name, ": it does not answer, denies access or sends no video");
    refuse(location, " is damaged, truncated, or not a video or an image in a supported format");
  }

  frame_count_ = static_cast<int64_t>(std::clamp(capture_.get(cv::CAP_PROP_FRAME_COUNT), 0.0, 1e12));
  const double rate = capture_.get(cv::CAP_PROP_FPS);
  info_ = {is_remote && frame_count_ == 0 ? SourceKind::Stream : SourceKind::Video, name,
           concatenate(picture_.cols, "×", picture_.rows),
           rate > 0 && rate <= kFastestVideoRate ? rate : kAssumedVideoRate};
}

std::optional<Frame> VideoReader::next() {
  if (position_++ > 0 && !capture_.read(picture_)) return std::nullopt;
  return to_frame(picture_);
}

void VideoReader::skip_to(int64_t frame) {
  if (frame <= position_) return;
  position_ = std::max<int64_t>(position_, 1);
  if (frame - position_ > kFramesWorthASeek && capture_.set(cv::CAP_PROP_POS_FRAMES, static_cast<double>(frame))) {
    position_ = frame;
  }
  while (position_ < frame && capture_.grab()) ++position_;
}

std::unique_ptr<Source> open_video(const std::string& location) { return std::make_unique<VideoSource>(location); }

}  // namespace layerscope
