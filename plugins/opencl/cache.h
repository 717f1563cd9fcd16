#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace layerscope::opencl {

/// Files of what is slow to make again. One that cannot be read or written, or is damaged, only costs that time.
class Cache {
 public:
  /// An empty folder keeps nothing. Entries of another `owner` are never found.
  Cache(std::filesystem::path folder, std::string owner) : folder_(std::move(folder)), owner_(std::move(owner)) {}

  std::optional<std::string> find(std::string_view key) const;
  void keep(std::string_view key, std::string_view bytes) const;

 private:
  std::filesystem::path file_for(std::string_view key) const;

  std::filesystem::path folder_;
  std::string owner_;
};

}  // namespace layerscope::opencl
