#include "engine/describe/weight_files.h"

#include "engine/arrays/npy.h"
#include "engine/describe/text.h"
#include "engine/graph/error.h"

namespace layerscope::describe {

WeightFiles::WeightFiles(const std::vector<std::filesystem::path>& paths) {
  for (const std::filesystem::path& path : paths) {
    const size_t before = arrays_.size();
    add_path(path);
    if (arrays_.size() == before) refuse(path.string(), " holds no arrays");
  }
}

void WeightFiles::add_path(const std::filesystem::path& path) {
  const auto ending = [](const std::filesystem::path& file) { return lower_case(file.extension().string()); };
  std::error_code error;
  if (ending(path) == ".safetensors") {
    const auto container = std::make_shared<const SafetensorsFile>(path);
    for (const auto& [name, entry] : container->entries()) add_array(name, {path, container});
  } else if (ending(path) == ".npy") {
    add_array(path.stem().string(), {path});
  } else if (std::filesystem::is_regular_file(path, error)) {
    refuse("the weights ", path.string(), " are not a .safetensors file, a .npy file or a folder of .npy files");
  } else {
    for (const auto& file : std::filesystem::directory_iterator(path, error)) {
      if (ending(file) == ".npy" && !file.path().stem().string().starts_with('.')) add_path(file);
    }
    if (error) refuse("Cannot read ", path.string(), ": ", error.message());
  }
}

void WeightFiles::add_array(const std::string& name, const Array& array) {
  const auto [place, added] = arrays_.try_emplace(name, array);
  if (!added) refuse("the array \"", name, "\" is in both ", place->second.path.string(), " and ", array.path.string());
}

Tensor WeightFiles::read(const std::string& name) {
  const auto found = arrays_.find(name);
  if (found == arrays_.end()) {
    const std::vector<std::string> left = unread();
    refuse("the weights have no array \"", name, '"', left.empty() ? "" : "; not yet used are " + listed(left, 8));
  }
  Array& array = found->second;
  array.was_read = true;
  return array.container ? array.container->read(name) : read_npy(array.path);
}

std::vector<std::string> WeightFiles::unread() const {
  std::vector<std::string> names;
  for (const auto& [name, array] : arrays_) {
    if (!array.was_read && !name.ends_with("num_batches_tracked")) names.push_back(name);
  }
  return names;
}

}  // namespace layerscope::describe
