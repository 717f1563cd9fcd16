#pragma once

#include <QTemporaryDir>
#include <algorithm>
#include <array>
#include <filesystem>
#include <opencv2/videoio.hpp>

#include "engine/vision/image_file.h"

namespace layerscope::testing {

using Colour = std::array<int, 3>;

inline Frame noise_picture(int width, int height) {
  Frame frame = Frame::blank(width, height);
  for (uint32_t index = 0; index < frame.rgb.size(); ++index) frame.rgb[index] = index * index * 2654435761U >> 24;
  return frame;
}

inline Frame plain_picture(int width, int height, const Colour& colour) {
  Frame frame = Frame::blank(width, height);
  for (size_t index = 0; index < frame.rgb.size(); ++index) frame.rgb[index] = colour[index % 3];
  return frame;
}

/// Within what JPEG and YUV lose.
inline bool looks_like(const uint8_t* pixel, const Colour& colour) {
  return std::equal(colour.begin(), colour.end(), pixel,
                    [](int wanted, int got) { return std::abs(wanted - got) <= 5; });
}

/// A temporary folder to put pictures and videos in.
class Scratch {
 public:
  std::string root() const { return folder_.path().toStdString(); }

  /// Makes the folders above it.
  std::string path(const std::string& name) const {
    const std::filesystem::path full = std::filesystem::path(root()) / name;
    std::filesystem::create_directories(full.parent_path());
    return full.string();
  }

  std::string grey_image(const std::string& name, int level = 0) const {
    write_image(path(name), plain_picture(8, 6, {level, level, level}));
    return path(name);
  }

  /// Each frame is plain grey; frame_number() reads its number back.
  std::string video(const std::string& name, int frames, double rate) const {
    cv::VideoWriter writer(path(name), cv::CAP_OPENCV_MJPEG, cv::VideoWriter::fourcc('M', 'J', 'P', 'G'), rate,
                           {64, 48});
    for (int frame = 0; frame < frames; ++frame) {
      cv::Mat picture(48, 64, CV_8UC3, cv::Scalar::all(16 * (frame % 16)));
      picture.rowRange(24, 48) = cv::Scalar::all(16 * (frame >> 4));
      writer.write(picture);
    }
    return path(name);
  }

 private:
  QTemporaryDir folder_;
};

inline int frame_number(const Frame& frame) {
  return (*frame.pixel(8, 8) + 8) / 16 + (*frame.pixel(8, 40) + 8) / 16 * 16;
}

}  // namespace layerscope::testing
