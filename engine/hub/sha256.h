#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace layerscope {

/// 64 lower-case hexadecimal digits.
std::string sha256_of(std::string_view bytes);
/// The same for a file, read piece by piece.
std::string sha256_of_file(const std::filesystem::path& path);

}  // namespace layerscope
