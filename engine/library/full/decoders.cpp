// The few functions of engine/vision that call into OpenCV, on libjpeg and libpng. They give the same pixels.
#include <png.h>

#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstring>
// It needs <cstdio> first.
#include <jpeglib.h>

#include "engine/graph/error.h"
#include "engine/library/full/orientation.h"
#include "engine/vision/image_file.h"
#include "engine/vision/internal/image_structure.h"
#include "engine/vision/internal/video_sampling.h"

namespace layerscope {
namespace {

/// Both libraries report errors by a long jump, so whatever needs a destructor lives here, outside the calls.
struct Decoding {
  std::string_view bytes;
  int width = 0;
  int height = 0;
  int channels = 0;
  std::vector<uint8_t> samples;
  std::string exif;
  std::string failure;
  std::jmp_buf way_out{};

  void make_room(unsigned columns, unsigned rows, int samples_per_pixel) {
    width = static_cast<int>(columns);
    height = static_cast<int>(rows);
    channels = samples_per_pixel;
    samples.resize(size_t{columns} * rows * channels);
  }
  uint8_t* row(size_t y) { return samples.data() + y * width * channels; }

  [[noreturn]] void fail(const char* message) {
    failure = message;
    std::longjmp(way_out, 1);
  }
};

void decode_jpeg(Decoding& decoding, jpeg_decompress_struct& jpeg) {
  constexpr std::string_view kExifMark{"Exif\0\0", 6};
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, reinterpret_cast<const uint8_t*>(decoding.bytes.data()), decoding.bytes.size());
  jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xFFFF);
  jpeg_read_header(&jpeg, TRUE);
  for (const jpeg_marker_struct* marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (decoding.exif.empty() && data.starts_with(kExifMark)) decoding.exif = data.substr(kExifMark.size());
  }
  jpeg.out_color_space = jpeg.num_components == 4 ? JCS_CMYK : JCS_RGB;
  jpeg_start_decompress(&jpeg);
  decoding.make_room(jpeg.output_width, jpeg.output_height, jpeg.output_components);
  while (jpeg.output_scanline < jpeg.output_height) {
    uint8_t* row = decoding.row(jpeg.output_scanline);
    jpeg_read_scanlines(&jpeg, &row, 1);
  }
}

void read_jpeg(Decoding& decoding) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{.err = jpeg_std_error(&errors), .client_data = &decoding};
  errors.output_message = [](j_common_ptr) {};
  errors.error_exit = [](j_common_ptr failed) {
    std::array<char, JMSG_LENGTH_MAX> message{};
    failed->err->format_message(failed, message.data());
    static_cast<Decoding*>(failed->client_data)->fail(message.data());
  };
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> owner(&jpeg, jpeg_destroy_decompress);
  if (setjmp(decoding.way_out) == 0) decode_jpeg(decoding, jpeg);
}

void decode_png(Decoding& decoding, png_struct* png, png_info* info) {
  png_set_read_fn(png, &decoding, [](png_struct* reader, png_byte* target, size_t size) {
    std::string_view& rest = static_cast<Decoding*>(png_get_io_ptr(reader))->bytes;
    if (size > rest.size()) png_error(reader, "the file ends early");
    std::memcpy(target, rest.data(), size);
    rest.remove_prefix(size);
  });
  png_read_png(png, info, PNG_TRANSFORM_EXPAND | PNG_TRANSFORM_SCALE_16 | PNG_TRANSFORM_GRAY_TO_RGB, nullptr);
  decoding.make_room(png_get_image_width(png, info), png_get_image_height(png, info), png_get_channels(png, info));
  for (int y = 0; y < decoding.height; ++y) {
    std::memcpy(decoding.row(y), png_get_rows(png, info)[y], png_get_rowbytes(png, info));
  }
  png_uint_32 size = 0;
  png_byte* exif = nullptr;
  if (png_get_eXIf_1(png, info, &size, &exif) != 0) decoding.exif.assign(exif, exif + size);
}

struct PngReader {
  explicit PngReader(Decoding& decoding)
      : png(png_create_read_struct(
            PNG_LIBPNG_VER_STRING, &decoding,
            [](png_struct* failed, const char* why) { static_cast<Decoding*>(png_get_error_ptr(failed))->fail(why); },
            [](png_struct*, const char*) {})),
        info(png_create_info_struct(png)) {
    if (info == nullptr) throw std::bad_alloc();
  }
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;

  png_struct* png;
  png_info* info;
};

void read_png(Decoding& decoding) {
  const PngReader reader(decoding);
  if (setjmp(decoding.way_out) == 0) decode_png(decoding, reader.png, reader.info);
}

/// The fourth channel is a JPEG's inverted black, or a PNG's opacity.
void drop_fourth_channel(std::vector<uint8_t>& samples, bool is_black) {
  const size_t pixels = samples.size() / 4;
  for (size_t pixel = 0; pixel < pixels; ++pixel) {
    const int fourth = samples[4 * pixel + 3];
    for (size_t channel = 0; channel < 3; ++channel) {
      const int ink = (255 - samples[4 * pixel + channel]) * fourth;
      samples[3 * pixel + channel] = is_black ? fourth - (ink >> 8) : 255 - (ink + 127) / 255;
    }
  }
  samples.resize(3 * pixels);
}

}  // namespace

Frame read_image(const std::filesystem::path& path) {
  const EncodedImage image = read_encoded_image(path);
  const bool is_jpeg = image.structure.container == ImageStructure::Container::Jpeg;
  if (!is_jpeg && image.structure.container != ImageStructure::Container::Png) {
    refuse(path.string(), " is neither JPEG nor PNG, which are the formats that the library reads");
  }
  Decoding decoding{image.bytes};
  (is_jpeg ? read_jpeg : read_png)(decoding);
  if (!decoding.failure.empty()) refuse("Cannot decode the image ", path.string(), ": ", decoding.failure);
  if (decoding.channels == 4) drop_fourth_channel(decoding.samples, is_jpeg);
  return upright({decoding.width, decoding.height, std::move(decoding.samples)}, decoding.exif);
}

/// read_image() says what is wrong with a file that is no picture.
bool has_image_signature(const std::filesystem::path& /*path*/) { return true; }

std::string sample_video(const std::string& location, int /*limit*/, const std::function<void(const Frame&)>& /*visit*/,
                         const Progress& /*progress*/) {
  refuse("The library reads no video, such as ", location, "; give pictures or .npy arrays");
}

}  // namespace layerscope
