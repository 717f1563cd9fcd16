#include "engine/vision/image_file.h"

#include <algorithm>
#include <array>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/graph/error.h"
#include "engine/platform/files.h"
#include "engine/vision/internal/image_structure.h"
#include "engine/vision/internal/opencv.h"

namespace layerscope {
namespace {

constexpr int64_t kMaxImagePixels = int64_t{1} << 28;
constexpr uintmax_t kMaxImageBytes = uintmax_t{1} << 30;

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
  std::string bytes = read_file(path, kMaxImageBytes);
  if (bytes.empty()) refuse("The image ", path.string(), " is empty");
  const ImageStructure structure = structure_of(bytes);
  if (structure.truncated) refuse("The image ", path.string(), " is truncated: it ends after ", bytes.size(), " bytes");
  if (structure.pixels > kMaxImagePixels) {
    refuse("The image ", path.string(), " has ", structure.pixels, " pixels, past the limit of ", kMaxImagePixels);
  }

  try {
    const cv::Mat picture = decode_pixels(bytes, structure);
    if (!picture.empty()) return to_frame(picture);
  } catch (const cv::Exception& error) {
    refuse("Cannot decode the image ", path.string(), ": ", error.err);
  }
  if (cv::haveImageReader(path.string())) refuse("The image ", path.string(), " is damaged or truncated");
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

bool is_image_file(const std::filesystem::path& path) {
  static constexpr std::array kEndings{".jpg",  ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif",
                                       ".tiff", ".webp", ".jp2", ".ppm",  ".pgm", ".pbm", ".pnm"};
  return std::ranges::find(kEndings, cv::toLowerCase(path.extension().string())) != kEndings.end();
}

}  // namespace layerscope
