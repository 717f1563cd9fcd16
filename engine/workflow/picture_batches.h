#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "engine/graph/model.h"
#include "engine/graph/progress.h"

namespace layerscope {

/// One input tensor of the model. Sample `n` is the picture `files[n]`; samples past the last file are filler.
struct PictureBatch {
  std::span<const float> tensor;
  std::span<const size_t> files;  ///< indices into the list of paths
};

/// Reads and preprocesses pictures on `threads` threads (0 for every core), and hands them to `visit` in order. It
/// reads a few dozen ahead and then rests, so it never competes with the network for cores. `skip` gets the message
/// of each file that cannot be read.
void for_each_picture_batch(const Model& model, std::span<const std::filesystem::path> paths, int threads,
                            const std::function<void(const PictureBatch&)>& visit,
                            const std::function<void(const std::string&)>& skip, const Progress& progress);

}  // namespace layerscope
