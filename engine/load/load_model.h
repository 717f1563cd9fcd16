#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "engine/graph/model.h"
#include "engine/graph/progress.h"

namespace layerscope {

struct LoadOptions {
  InputBinding binding;
  std::string preprocess_like;        ///< a hub name, bundled name or description that lends preprocessing and labels
  std::filesystem::path labels_file;  ///< class names, one a line
};

/// Opens an .onnx file, a network description, a bundled name (`digits`) or a hub name (`timm/resnet18.a1_in1k`), and
/// simplifies its graph. Only a hub model that is not in the cache needs the network. Any thread may call it.
std::shared_ptr<const Model> load_model(const std::string& name_or_path, const LoadOptions& options = {},
                                        const Progress& progress = ignore_progress);

/// Replaces the preprocessing and drops the notes that spoke of the old one.
void replace_preprocessing(Model& model, const Preprocessing& preprocessing);
/// Likewise for the class names in a file.
void replace_labels(Model& model, const std::filesystem::path& file);

}  // namespace layerscope
