#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/arrays/safetensors.h"

namespace layerscope::describe {

/// The arrays of some .safetensors files, .npy files and folders of .npy files. A .npy file's stem is its array's name.
class WeightFiles {
 public:
  explicit WeightFiles(const std::vector<std::filesystem::path>& paths);

  /// With no files, a network gets random weights.
  bool empty() const { return arrays_.empty(); }
  bool contains(const std::string& name) const { return arrays_.contains(name); }

  /// Refuses a name that is not there, listing some that are.
  Tensor read(const std::string& name);

  /// The arrays that nothing has read, but for training's counters.
  std::vector<std::string> unread() const;

 private:
  struct Array {
    std::filesystem::path path;
    std::shared_ptr<const SafetensorsFile> container;  ///< null for a .npy file
    bool was_read = false;
  };

  void add_path(const std::filesystem::path& path);
  void add_array(const std::string& name, const Array& array);

  std::map<std::string, Array> arrays_;
};

}  // namespace layerscope::describe
