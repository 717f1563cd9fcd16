#include "engine/onnx/guess_preprocessing.h"

#include <algorithm>

#include "engine/graph/error.h"

namespace layerscope::onnx_import {

void guess_preprocessing(Model& model) {
  constexpr int kSmallestImageNetSide = 96;
  if (model.graph.inputs.empty()) return;
  const Port& input = model.graph.inputs[0];
  const std::optional<ImageInput> image = as_image(model.graph.shape(input.value));
  if (!image) return;

  Preprocessing& guess = model.preprocessing;
  const char* description = "pixels divided by 255";
  if (input.type == DataType::UInt8) {
    guess.pixel_divisor = 1;
    description = "pixels from 0 to 255";
  } else if (image->channels == 3 && std::min(image->height, image->width) >= kSmallestImageNetSide) {
    guess.crop_fraction = 0.875;
    guess.mean = {0.485F, 0.456F, 0.406F};
    guess.deviation = {0.229F, 0.224F, 0.225F};
    description = "RGB, a centre crop of 87.5 % and ImageNet's mean and deviation";
  }
  model.notes.push_back(concatenate("Preprocessing is a guess, as the file does not give it: ", description, "."));
}

}  // namespace layerscope::onnx_import
