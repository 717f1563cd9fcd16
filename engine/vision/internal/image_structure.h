#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace layerscope {

/// What a walk over a file's segments shows without decoding. Decoders fill in what a truncated JPEG lacks.
struct ImageStructure {
  enum class Container { Jpeg, Png, Other };

  Container container = Container::Other;
  bool truncated = false;
  bool has_exif_chunk = false;  ///< of a PNG
  int64_t pixels = 0;           ///< 0 if unknown
};

ImageStructure structure_of(std::string_view bytes);

struct EncodedImage {
  std::string bytes;
  ImageStructure structure;
};

/// Refuses a file that is missing, empty, truncated or too large to decode.
EncodedImage read_encoded_image(const std::filesystem::path& path);

}  // namespace layerscope
