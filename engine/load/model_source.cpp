#include "engine/load/model_source.h"

#include <algorithm>
#include <array>

#include "engine/describe/description.h"
#include "engine/describe/text.h"
#include "engine/hub/repository.h"
#include "engine/hub/timm_model.h"
#include "engine/load/catalog.h"

namespace layerscope {
namespace {

namespace fs = std::filesystem;
using SourceKind = ModelSource::Kind;

constexpr std::array kArrayEndings{".safetensors", ".npy", ".npz"};
constexpr std::array kForeignEndings{".pt",    ".pth",    ".ckpt",       ".bin",      ".h5",
                                     ".keras", ".tflite", ".caffemodel", ".prototxt", ".xml"};

template <size_t count>
bool ends_in_one_of(const fs::path& path, const std::array<const char*, count>& endings) {
  return std::ranges::count(endings, describe::lower_case(path.extension().string())) > 0;
}

bool is_timm_folder(const fs::path& folder) {
  std::error_code error;
  return fs::exists(folder / hub::kConfigFile, error) && fs::exists(folder / hub::kWeightsFile, error);
}

ModelSource source_of_file(const fs::path& path) {
  const bool timm_name = path.filename() == hub::kConfigFile || path.filename() == hub::kWeightsFile;
  if (timm_name && is_timm_folder(path.parent_path())) return {SourceKind::TimmFolder, path.parent_path()};
  if (ends_in_one_of(path, kArrayEndings)) {
    refuse(path.string(), " holds arrays but no layers; open a network description that names it as its \"weights\"");
  }
  if (ends_in_one_of(path, kForeignEndings))
    refuse(path.string(), " is another framework's file; export the model to ONNX");
  return {ends_in_one_of(path, std::array{".json", ".jsonc"}) ? SourceKind::Description : SourceKind::Onnx, path};
}

/// "models/net.onnx" has the form of a hub name, but asking the network for it would hide the real mistake.
bool looks_like_path(const fs::path& path) {
  std::error_code error;
  return ends_in_one_of(path, std::array{".onnx", ".json"}) || ends_in_one_of(path, kArrayEndings) ||
         ends_in_one_of(path, kForeignEndings) ||
         (path.parent_path() != "timm" && fs::is_directory(path.parent_path(), error));
}

}  // namespace

bool names_bundled_model(const std::string& name_or_path) {
  std::error_code error;
  return bundled_description(name_or_path) && !fs::is_regular_file(name_or_path, error);
}

ModelSource locate_model(const std::string& name_or_path) {
  const fs::path path = name_or_path;
  std::error_code error;
  if (fs::is_regular_file(path, error)) return source_of_file(path);
  const std::error_code file_error = error;
  if (const auto bundled = bundled_description(name_or_path)) return {SourceKind::Description, *bundled};
  if (!path.empty() && is_timm_folder(path)) return {SourceKind::TimmFolder, path};
  if (fs::is_directory(path, error)) {
    refuse(name_or_path,
           " is a folder; open an .onnx file, or a network description that names the folder as its \"weights\"");
  }
  if (looks_like_path(path))
    refuse("Cannot read ", name_or_path, ": ", file_error ? file_error.message() : "not a regular file");
  if (const auto repository = hub::repository_name(name_or_path)) return {SourceKind::Hub, *repository};

  std::vector<std::string> names;
  for (const CatalogEntry& entry : model_catalog()) {
    if (entry.name == "timm/" + name_or_path) return {SourceKind::Hub, entry.name};
    names.push_back(entry.name);
  }
  refuse("There is no file or model named \"", name_or_path, "\". Models that open by name: ", describe::listed(names));
}

}  // namespace layerscope
