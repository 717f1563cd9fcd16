#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "engine/graph/tensor.h"

namespace layerscope {

/// An open .safetensors file. Opening reads and checks the header; each tensor is read when it is asked for.
class SafetensorsFile {
 public:
  struct Entry {
    std::string type;  ///< as the file spells it: "F32", "I8"
    Shape shape;
    uint64_t offset = 0;  ///< from the start of the file
    uint64_t bytes = 0;
  };

  explicit SafetensorsFile(std::filesystem::path path);

  const std::map<std::string, Entry>& entries() const { return entries_; }
  const std::map<std::string, std::string>& metadata() const { return metadata_; }

  /// Refuses a name that the file does not hold.
  Tensor read(const std::string& name) const;

 private:
  std::filesystem::path path_;
  std::map<std::string, Entry> entries_;
  std::map<std::string, std::string> metadata_;
};

/// Writes every tensor as float32, or as `types` says.
void write_safetensors(const std::filesystem::path& path, const std::map<std::string, Tensor>& tensors,
                       const std::map<std::string, std::string>& metadata = {},
                       const std::map<std::string, DataType>& types = {});

}  // namespace layerscope
