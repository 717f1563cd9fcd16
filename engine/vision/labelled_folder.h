#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/graph/model.h"

namespace layerscope {

struct LabelledImage {
  std::filesystem::path path;
  int class_index = 0;
};

struct LabelledFolder {
  std::vector<LabelledImage> images;
  std::string matched_by;  ///< for display: "label ids", "labels", "class indices" or "sorted order"
};

/// Lists a folder that has one sub-folder for each class, named by the model's label ids, its labels or class indices.
/// Other names count in sorted order, but only if there are `class_count` of them; anything else is refused.
LabelledFolder read_labelled_folder(const std::filesystem::path& folder, const Model& model, int class_count);

}  // namespace layerscope
