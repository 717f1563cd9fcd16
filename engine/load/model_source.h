#pragma once

#include <filesystem>
#include <string>

namespace layerscope {

/// What a user's text for a model stands for.
struct ModelSource {
  enum class Kind { Onnx, Description, TimmFolder, Hub };
  Kind kind = Kind::Onnx;
  std::filesystem::path path;  ///< for Hub, "owner/name"
};

/// A file of that name comes first, then a bundled name, a folder and a hub name. Refuses text that is none of them.
ModelSource locate_model(const std::string& name_or_path);

/// A file of that name goes before a bundled model, but a folder does not.
bool names_bundled_model(const std::string& name_or_path);

}  // namespace layerscope
