#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/vision/frame.h"

namespace layerscope {

enum class SourceKind { Camera, Video, Stream, Image, Folder, Samples };

struct SourceInfo {
  SourceKind kind = SourceKind::Samples;
  std::string name;       ///< for display; a URL's credentials are left out
  std::string mode;       ///< "1280×720 MJPG", "12 images"
  double frame_rate = 0;  ///< that it delivers or plays at; 0 for a still image

  /// Whether frames arrive by themselves. Other sources are read at `frame_rate` and loop.
  bool is_live() const { return kind == SourceKind::Camera || kind == SourceKind::Stream; }
};

/// Pictures one after another. One thread at a time may use it.
class Source {
 public:
  Source() = default;
  virtual ~Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  virtual SourceInfo info() const = 0;

  /// A live source waits for the next frame, and gives nothing if none comes in a short while. Refuses when the
  /// source is lost.
  virtual std::optional<Frame> read() = 0;
};

/// Locations of the bundled samples.
inline constexpr const char* kSamplePhotos = "samples:photos";
inline constexpr const char* kSampleDigits = "samples:digits";

/// Opens a camera ("0", "/dev/video0"), a stream URL, a video file, an image, a folder of images or bundled samples.
/// Refuses, naming the cause, what gives no picture. May take seconds.
std::unique_ptr<Source> open_source(const std::string& location);

}  // namespace layerscope
