#include "engine/vision/preprocess.h"

#include <fstream>

#include "engine/vision/resize.h"
#include "tests/support/suite.h"
#include "tests/vision/pictures.h"

namespace layerscope::testing {

class PreprocessTest : public QObject {
  Q_OBJECT

  using Filter = Preprocessing::Filter;

  static uint32_t adler32(const std::vector<uint8_t>& bytes) {
    constexpr uint32_t kModulus = 65521;
    uint32_t sum = 1;
    uint32_t sum_of_sums = 0;
    for (const uint8_t byte : bytes) {
      sum = (sum + byte) % kModulus;
      sum_of_sums = (sum_of_sums + sum) % kModulus;
    }
    return sum_of_sums << 16 | sum;
  }

  static Filter any_filter() { return *rc::gen::element(Filter::Nearest, Filter::Bilinear, Filter::Bicubic); }
  static int any_side() { return *rc::gen::inRange(1, 70); }

 private slots:
  void gives_the_bytes_of_timm_and_pillow() {
    const std::map<std::string, Filter> filters{
        {"nearest", Filter::Nearest}, {"bilinear", Filter::Bilinear}, {"bicubic", Filter::Bicubic}};
    std::ifstream table(VISION_TEST_DATA "/resize_checksums.txt");
    int cases = 0;
    for (std::string line; std::getline(table, line); ++cases) {
      int width = 0;
      int height = 0;
      ImageInput input;
      Preprocessing preprocessing;
      std::string fit;
      std::string filter;
      uint32_t checksum = 0;
      std::istringstream(line) >> width >> height >> input.width >> input.height >> preprocessing.crop_fraction >>
          fit >> filter >> checksum;
      preprocessing.fit = fit == "squash" ? Preprocessing::Fit::Squash : Preprocessing::Fit::CenterCrop;
      preprocessing.filter = filters.at(filter);
      QVERIFY2(adler32(input_picture(noise_picture(width, height), preprocessing, input).rgb) == checksum,
               line.c_str());
    }
    QCOMPARE(cases, 48);
  }

  void keeps_a_plain_colour_at_any_size() {
    QVERIFY(rc::check([] {
      const Colour colour{*rc::gen::inRange(0, 256), 0, 255};
      const ImageInput input{.height = any_side(), .width = any_side()};
      const Preprocessing preprocessing{.crop_fraction = *rc::gen::inRange(5, 101) / 100.0, .filter = any_filter()};
      const Frame picture = input_picture(plain_picture(any_side(), any_side(), colour), preprocessing, input);
      RC_ASSERT(picture.rgb == plain_picture(input.width, input.height, colour).rgb);
    }));
  }

  void crops_as_if_everything_were_resized() {
    QVERIFY(rc::check([] {
      const Frame source = noise_picture(any_side(), any_side());
      const Filter filter = any_filter();
      std::array axes{AxisResize::whole(0, source.width, any_side()), AxisResize::whole(0, source.height, any_side())};
      const Frame whole = resize(source, axes[0], axes[1], filter);
      for (AxisResize& axis : axes) {
        axis.skipped = *rc::gen::inRange(0, axis.kept);
        axis.kept = *rc::gen::inRange<int>(1, axis.kept - axis.skipped + 1);
      }
      const Frame part = resize(source, axes[0], axes[1], filter);
      for (int y = 0; y < part.height; ++y) {
        RC_ASSERT(
            std::equal(part.pixel(0, y), part.pixel(0, y + 1), whole.pixel(axes[0].skipped, axes[1].skipped + y)));
      }
    }));
  }

  void orders_and_normalises_channels() {
    const Frame frame = plain_picture(9, 9, {200, 100, 0});
    const Preprocessing preprocessing{.channel_order = Preprocessing::ChannelOrder::Bgr,
                                      .pixel_divisor = 2,
                                      .mean = {1, 2, 4},
                                      .deviation = {1, 2, 4}};
    std::vector<float> tensor(6);
    preprocess(frame, preprocessing, {.height = 1, .width = 2}, tensor);
    QCOMPARE(tensor, (std::vector<float>{-1, -1, 24, 24, 24, 24}));
    preprocess(frame, {.pixel_divisor = 1}, {.height = 1, .width = 2, .channels_last = true}, tensor);
    QCOMPARE(tensor, (std::vector<float>{200, 100, 0, 200, 100, 0}));
  }

  void fills_a_batch_with_inverted_grey() {
    std::vector<float> tensor(4);
    preprocess(plain_picture(5, 5, {255, 0, 0}), {.invert = true, .pixel_divisor = 1},
               {.batch = 2, .channels = 1, .height = 1, .width = 2}, tensor);
    QCOMPARE(tensor, std::vector<float>(4, 255 - 76));
  }

  void refuses_settings_that_give_no_input() {
    VERIFY_REFUSED(validate({.crop_fraction = 0}), "crop fraction");
    VERIFY_REFUSED(validate({.crop_fraction = 1.5}), "crop fraction");
    VERIFY_REFUSED(validate({.pixel_divisor = 0}), "pixel divisor 0");
    VERIFY_REFUSED(validate({.deviation = {1, 0, 1}}), "deviation 0");
    std::vector<float> tensor(5);
    VERIFY_REFUSED(preprocess(noise_picture(4, 4), {}, {.height = 2, .width = 2}, tensor), "does not fit");
  }
};

LAYERSCOPE_TEST(PreprocessTest)

}  // namespace layerscope::testing

#include "preprocess_test.moc"
