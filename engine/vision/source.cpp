#include "engine/vision/source.h"

#include <cctype>
#include <utility>

#include "engine/graph/error.h"
#include "engine/vision/image_file.h"
#include "engine/vision/internal/camera_source.h"
#include "engine/vision/internal/location.h"
#include "engine/vision/internal/samples.h"
#include "engine/vision/internal/video_reader.h"

namespace layerscope {
namespace {

constexpr double kSlideshowRate = 1;

Frame captured_now(Frame frame) {
  frame.captured = FrameClock::now();
  return frame;
}

class ImageSource final : public Source {
 public:
  explicit ImageSource(const std::filesystem::path& path) : name_(short_name(path)), picture_(read_image(path)) {}

  SourceInfo info() const override {
    return {SourceKind::Image, name_, concatenate(picture_.width, "×", picture_.height)};
  }
  std::optional<Frame> read() override { return captured_now(picture_); }

 private:
  std::string name_;
  Frame picture_;
};

class FolderSource final : public Source {
 public:
  explicit FolderSource(const std::filesystem::path& folder)
      : name_(short_name(folder)), paths_(require_images(folder)), first_(next_readable()) {}

  SourceInfo info() const override {
    const std::string skipped = unreadable_ > 0 ? concatenate(", ", unreadable_, " unreadable left out") : "";
    return {SourceKind::Folder, name_, counted(std::ssize(paths_), "image") + skipped, kSlideshowRate};
  }

  std::optional<Frame> read() override {
    return first_.rgb.empty() ? next_readable() : captured_now(std::exchange(first_, {}));
  }

 private:
  Frame next_readable() {
    std::string cause;
    while (!paths_.empty()) {
      next_ %= paths_.size();
      try {
        Frame frame = read_image(paths_[next_]);
        ++next_;
        return frame;
      } catch (const Error& error) {
        cause = error.what();
        paths_.erase(paths_.begin() + static_cast<ptrdiff_t>(next_));
        ++unreadable_;
      }
    }
    refuse("No image in ", name_, " can be read. ", cause);
  }

  std::string name_;
  std::vector<std::filesystem::path> paths_;
  size_t next_ = 0;
  int unreadable_ = 0;
  Frame first_;  ///< read while opening, until it is given out
};

}  // namespace

std::unique_ptr<Source> open_source(const std::string& location) {
  switch (kind_of_location(location)) {
    case SourceKind::Camera:
      return open_camera(location);
    case SourceKind::Image:
      return std::make_unique<ImageSource>(location);
    case SourceKind::Folder:
      return std::make_unique<FolderSource>(location);
    case SourceKind::Samples:
      return open_samples(location);
    case SourceKind::Video:
    case SourceKind::Stream:
      break;
  }
  return open_video(location);
}

}  // namespace layerscope
