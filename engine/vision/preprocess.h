#pragma once

#include <span>
#include <utility>

#include "engine/graph/preprocessing.h"
#include "engine/vision/frame.h"

namespace layerscope {

/// Refuses settings that give no picture or no finite numbers, naming the setting.
void validate(const Preprocessing& preprocessing);

/// What the network sees, as a picture: cropped, resized, made grey and inverted, but not yet normalised.
Frame input_picture(const Frame& frame, const Preprocessing& preprocessing, const ImageInput& input);

/// The part of a frame that input_picture() keeps, as shares of its width and height around the middle.
std::pair<double, double> kept_share(const Frame& frame, const Preprocessing& preprocessing, const ImageInput& input);

/// Normalises an input_picture() into `tensor`, which holds one picture or several; each of them gets a copy.
void write_input(const Frame& picture, const Preprocessing& preprocessing, const ImageInput& input,
                 std::span<float> tensor);

/// Both steps. To fill one place of a batch, pass that part of the tensor.
void preprocess(const Frame& frame, const Preprocessing& preprocessing, const ImageInput& input,
                std::span<float> tensor);

}  // namespace layerscope
