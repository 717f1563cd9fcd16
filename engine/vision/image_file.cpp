#include "engine/vision/image_file.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/graph/error.h"
#include "engine/platform/files.h"
#include "engine/vision/internal/image_structure.h"
#include "engine/vision/internal/opencv.h"

namespace layerscope {
namespace {

cv::Mat to_8_bits(const cv::Mat& picture) {
  const int depth = picture.depth();
  if (depth == CV_8U) return picture;
  const double white = depth == CV_16U ? 65535 : depth == CV_16S ? 32767 : depth == CV_32F || depth == CV_64F ? 1 : 255;
  cv::Mat converted;
  picture.convertTo(converted, CV_8U, 255 / white);
  return converted;
}

bool has_transparency(const cv::Mat& picture) { return picture.channels() == 4 && cv::mean(picture)[3] < 255; }

cv::Mat over_white(const cv::Mat& bgra) {
  cv::Mat blended = bgra.clone();
  for (cv::Vec4b& pixel : cv::Mat_<cv::Vec4b>(blended)) {
    for (int channel = 0; channel < 3; ++channel)
      pixel[channel] = 255 - ((255 - pixel[channel]) * pixel[3] + 127) / 255;
  }
  return blended;
}

/// OpenCV either keeps the alpha channel or applies the EXIF orientation, never both.
cv::Mat decode_pixels(std::string& bytes, const ImageStructure& structure) {
  const cv::Mat encoded(1, static_cast<int>(bytes.size()), CV_8U, bytes.data());
  if (structure.container != ImageStructure::Container::Jpeg) {
    cv::Mat picture = to_8_bits(cv::imdecode(encoded, cv::IMREAD_UNCHANGED));
    if (has_transparency(picture)) return over_white(picture);
    if (!structure.has_exif_chunk) return picture;
  }
  return to_8_bits(cv::imdecode(encoded, cv::IMREAD_COLOR | cv::IMREAD_ANYDEPTH));
}

}  // namespace

Frame read_image(const std::filesystem::path& path) {
  EncodedImage image = read_encoded_image(path);
  try {
    const cv::Mat picture = decode_pixels(image.bytes, image.structure);
    if (!picture.empty()) return to_frame(picture);
  } catch (const cv::Exception& error) {
    refuse("Cannot decode the image ", path.string(), ": ", error.err);
  }
  if (has_image_signature(path)) refuse("The image ", path.string(), " is damaged or truncated");
  refuse(path.string(), " is not an image in a supported format (JPEG, PNG, BMP, TIFF, WebP, JPEG 2000, PNM)");
}

void write_image(const std::filesystem::path& path, const Frame& frame) {
  if (!is_image_file(path)) refuse("Cannot write ", path.string(), ": its ending names no image format");
  std::vector<uint8_t> bytes;
  try {
    cv::imencode(path.extension().string(), to_bgr(frame), bytes);
  } catch (const cv::Exception& error) {
    refuse("Cannot write ", path.string(), ": ", error.err);
  }
  write_file(path, std::string(bytes.begin(), bytes.end()));
}

bool has_image_signature(const std::filesystem::path& path) { return cv::haveImageReader(path.string()); }

}  // namespace layerscope
