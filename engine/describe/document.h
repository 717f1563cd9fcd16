#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "engine/describe/json.h"

namespace layerscope::describe {

std::filesystem::path network_directory();

/// The description in resources/networks that has this name, in any letter case.
std::optional<std::filesystem::path> find_bundled_network(const std::string& name);

/// A description's JSON with what it extends merged in, its version and top-level keys checked, and its paths whole.
Json read_document(const std::filesystem::path& path);

}  // namespace layerscope::describe
