#include "engine/vision/internal/image_structure.h"

#include <algorithm>

#include "engine/graph/error.h"
#include "engine/platform/files.h"

namespace layerscope {
namespace {

constexpr std::string_view kJpegSignature = "\xFF\xD8";
constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1A\n";

/// Of the bytes that are there.
int64_t big_endian(std::string_view bytes, size_t offset, size_t size) {
  int64_t number = 0;
  for (const char byte : bytes.substr(std::min(offset, bytes.size()), size)) {
    number = number << 8 | static_cast<uint8_t>(byte);
  }
  return number;
}

/// Segments are skipped by their length, so the end of an embedded thumbnail is not taken for the picture's.
ImageStructure jpeg_structure(std::string_view bytes) {
  constexpr int kEndOfImage = 0xD9;
  ImageStructure structure{.container = ImageStructure::Container::Jpeg};
  size_t at = kJpegSignature.size();
  while ((at = bytes.find('\xFF', at)) < bytes.size() - 1) {
    const int marker = static_cast<uint8_t>(bytes[++at]);
    if (marker == kEndOfImage) return structure;
    const bool has_length = marker >= 0xC0 && marker != 0xFF && (marker < 0xD0 || marker > 0xD8);
    const bool starts_frame = marker >= 0xC0 && marker <= 0xCF && marker != 0xC4 && marker != 0xCC;
    if (starts_frame) structure.pixels = big_endian(bytes, at + 4, 2) * big_endian(bytes, at + 6, 2);
    if (has_length) at += 1 + big_endian(bytes, at + 1, 2);
  }
  structure.truncated = true;
  return structure;
}

ImageStructure png_structure(std::string_view bytes) {
  constexpr size_t kChunkOverhead = 12;  // length, type and checksum
  constexpr int64_t kLongestSide = 0x7FFFFFFF;
  ImageStructure structure{.container = ImageStructure::Container::Png};
  for (size_t at = kPngSignature.size(); at + kChunkOverhead <= bytes.size();
       at += kChunkOverhead + big_endian(bytes, at, 4)) {
    const std::string_view type = bytes.substr(at + 4, 4);
    if (type == "IEND") return structure;
    if (type == "eXIf") structure.has_exif_chunk = true;
    if (type == "IHDR") {
      structure.pixels = std::min(big_endian(bytes, at + 8, 4), kLongestSide) * big_endian(bytes, at + 12, 4);
    }
  }
  structure.truncated = true;
  return structure;
}

}  // namespace

ImageStructure structure_of(std::string_view bytes) {
  if (bytes.starts_with(kJpegSignature)) return jpeg_structure(bytes);
  if (bytes.starts_with(kPngSignature)) return png_structure(bytes);
  return {};
}

EncodedImage read_encoded_image(const std::filesystem::path& path) {
  constexpr int64_t kMaxImagePixels = int64_t{1} << 28;
  constexpr uintmax_t kMaxImageBytes = uintmax_t{1} << 30;
  std::string bytes = read_file(path, kMaxImageBytes);
  if (bytes.empty()) refuse("The image ", path.string(), " is empty");
  const ImageStructure structure = structure_of(bytes);
  if (structure.truncated) refuse("The image ", path.string(), " is truncated: it ends after ", bytes.size(), " bytes");
  if (structure.pixels > kMaxImagePixels) {
    refuse("The image ", path.string(), " has ", structure.pixels, " pixels, past the limit of ", kMaxImagePixels);
  }
  return {std::move(bytes), structure};
}

}  // namespace layerscope
