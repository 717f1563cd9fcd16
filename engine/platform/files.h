#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace layerscope {

/// The bytes of a file. Refuses, naming the path and the cause, a file that is missing, unreadable or too large.
std::string read_file(const std::filesystem::path& path, uintmax_t size_limit = uintmax_t{1} << 31);

/// Replaces the file in one step, so a failure leaves the old one whole and no half file. It keeps its
/// permissions, and a link to it stays a link.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace layerscope
