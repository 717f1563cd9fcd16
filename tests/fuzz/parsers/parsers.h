#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace layerscope::testing {

/// One reader of users' files. Whatever the bytes, it returns or throws an Error.
struct Parser {
  std::string_view name;
  std::string_view ending;
  void (*read)(const std::filesystem::path& file);
  /// Files that it accepts, to start mutating from. `scratch` is a path that may be written to.
  std::vector<std::string> (*seeds)(const std::filesystem::path& scratch);

  /// Writes the bytes into the folder, and says whether they are accepted.
  bool accepts(std::string_view bytes, const std::filesystem::path& folder) const;
};

std::span<const Parser> parsers();

}  // namespace layerscope::testing
