// Times, on request, how a 1080p frame becomes the input of an ImageNet network.

#include <algorithm>
#include <random>

#include "engine/vision/preprocess.h"
#include "tests/benchmarks/serve_timings.h"

int main() {
  using namespace layerscope;
  Frame frame = Frame::blank(1920, 1080);
  std::ranges::generate(frame.rgb, std::minstd_rand(1));
  const Preprocessing steps{
      .fit = Preprocessing::Fit::CenterCrop, .crop_fraction = 0.95, .filter = Preprocessing::Filter::Bicubic};
  const ImageInput input{.channels = 3, .height = 224, .width = 224};
  std::vector<float> tensor(size_t{3} * input.height * input.width);
  benchmarks::serve_timings([&] { preprocess(frame, steps, input, tensor); });
}
