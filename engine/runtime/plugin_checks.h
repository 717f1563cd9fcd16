#pragma once

#include <layerscope/plugin.h>

#include <filesystem>

namespace layerscope {

/// Refuses a file on which the system's loader would hang or crash, and one that is not there.
void check_plugin_file(const std::filesystem::path& file);

/// Refuses another interface version, and a table that the engine could not use safely.
void check_plugin_table(const ls_plugin* table, const std::filesystem::path& file);

}  // namespace layerscope
