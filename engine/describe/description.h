#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/graph/model.h"

namespace layerscope {

/// What a checkpoint changes about the description of its architecture.
struct Checkpoint {
  std::filesystem::path weights;
  int64_t classes = 0;
  Shape input;  ///< without the batch axis
};

/// Lowers a network description, layer by layer and unfused, to the core operations.
Model read_description(const std::filesystem::path& path, const InputBinding& binding = {},
                       const std::optional<Checkpoint>& checkpoint = std::nullopt);

/// Its name, preprocessing and labels, with an empty graph. No weights are read.
Model read_description_head(const std::filesystem::path& path);

struct BundledNetwork {
  std::string name;
  std::string summary;
  bool trained = false;
};

std::vector<BundledNetwork> bundled_networks();

/// The path of the bundled network that has this name, in any letter case.
std::optional<std::filesystem::path> bundled_description(const std::string& name);

}  // namespace layerscope
