#include "engine/vision/preprocess.h"

#include <algorithm>
#include <cmath>

#include "engine/graph/error.h"
#include "engine/vision/resize.h"

namespace layerscope {
namespace {

constexpr double kSmallestCropFraction = 0.05;

struct ResizedSize {
  int64_t width = 0;
  int64_t height = 0;
};

/// The size before the centre crop, with the roundings of timm and torchvision.
ResizedSize resized_size(const Frame& frame, const Preprocessing& preprocessing, const ImageInput& input) {
  const double width = std::floor(input.width / preprocessing.crop_fraction);
  const double height = std::floor(input.height / preprocessing.crop_fraction);
  if (preprocessing.fit == Preprocessing::Fit::Squash) return {std::lrint(width), std::lrint(height)};
  if (width == height) {
    const int64_t shorter = std::min(frame.width, frame.height);
    return {std::lrint(width) * frame.width / shorter, std::lrint(height) * frame.height / shorter};
  }
  const double scale = std::min(frame.width / width, frame.height / height);
  return {std::lrint(frame.width / scale), std::lrint(frame.height / scale)};
}

/// An odd margin is halved as Python rounds: to the even number.
AxisResize centered(int source_size, int64_t resized, int kept) {
  return {0, static_cast<double>(source_size), resized, std::lrint(static_cast<double>(resized - kept) / 2), kept};
}

/// ITU-R 601 luma in Pillow's fixed point.
void make_grey(Frame& picture) {
  for (auto pixel = picture.rgb.begin(); pixel != picture.rgb.end(); pixel += Frame::kChannels) {
    std::fill_n(pixel, Frame::kChannels, (19595 * pixel[0] + 38470 * pixel[1] + 7471 * pixel[2] + 0x8000) >> 16);
  }
}

float normalised(int level, const Preprocessing& preprocessing, int channel) {
  return (static_cast<float>(level) / preprocessing.pixel_divisor - preprocessing.mean[channel]) /
         preprocessing.deviation[channel];
}

}  // namespace

void validate(const Preprocessing& preprocessing) {
  if (!(preprocessing.crop_fraction >= kSmallestCropFraction && preprocessing.crop_fraction <= 1)) {
    refuse("The crop fraction must be from ", kSmallestCropFraction, " to 1, not ", preprocessing.crop_fraction);
  }
  for (int channel = 0; channel < Frame::kChannels; ++channel) {
    const float black = normalised(0, preprocessing, channel);
    const float white = normalised(255, preprocessing, channel);
    if (!std::isfinite(white - black) || white == black) {
      refuse("The pixel divisor ", preprocessing.pixel_divisor, ", mean ", preprocessing.mean[channel],
             " and deviation ", preprocessing.deviation[channel],
             " give no usable input: all must be finite, and only the mean may be 0");
    }
  }
}

Frame input_picture(const Frame& frame, const Preprocessing& preprocessing, const ImageInput& input) {
  validate(preprocessing);
  if (frame.rgb.empty()) refuse("The picture has no pixels");
  const ResizedSize size = resized_size(frame, preprocessing, input);
  Frame picture = resize(frame, centered(frame.width, size.width, input.width),
                         centered(frame.height, size.height, input.height), preprocessing.filter);
  if (input.channels == 1) make_grey(picture);
  if (preprocessing.invert) {
    for (uint8_t& level : picture.rgb) level = 255 - level;
  }
  return picture;
}

std::pair<double, double> kept_share(const Frame& frame, const Preprocessing& preprocessing, const ImageInput& input) {
  const ResizedSize size = resized_size(frame, preprocessing, input);
  return {input.width / static_cast<double>(size.width), input.height / static_cast<double>(size.height)};
}

void write_input(const Frame& picture, const Preprocessing& preprocessing, const ImageInput& input,
                 std::span<float> tensor) {
  const size_t pixels = static_cast<size_t>(input.height) * input.width;
  const size_t size = pixels * input.channels;
  if (picture.width != input.width || picture.height != input.height || tensor.empty() || tensor.size() % size != 0) {
    refuse("A picture of ", picture.width, "×", picture.height, " does not fit an input of ", tensor.size(), " values");
  }

  const size_t step = input.channels_last ? input.channels : 1;
  for (int channel = 0; channel < input.channels; ++channel) {
    std::array<float, 256> values{};
    for (int level = 0; level < 256; ++level) values[level] = normalised(level, preprocessing, channel);
    const bool reversed = preprocessing.channel_order == Preprocessing::ChannelOrder::Bgr;
    const uint8_t* levels = picture.rgb.data() + (reversed ? Frame::kChannels - 1 - channel : channel);
    float* target = tensor.data() + channel * (input.channels_last ? 1 : pixels);
    for (size_t pixel = 0; pixel < pixels; ++pixel) target[pixel * step] = values[levels[pixel * Frame::kChannels]];
  }
  for (size_t copy = size; copy < tensor.size(); copy += size) std::copy_n(tensor.data(), size, tensor.data() + copy);
}

void preprocess(const Frame& frame, const Preprocessing& preprocessing, const ImageInput& input,
                std::span<float> tensor) {
  write_input(input_picture(frame, preprocessing, input), preprocessing, input, tensor);
}

}  // namespace layerscope
