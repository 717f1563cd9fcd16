#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/simulate/target.h"

namespace layerscope {

inline constexpr const char* kDefaultTarget = "core-array:16";

/// The names of the bundled targets.
std::vector<std::string> target_presets();

/// Opens a preset, `core-array:N`, `systolic:RxC:os|ws|is`, a JSON file or its text, or a SCALE-Sim `.cfg` file.
Target open_target(const std::string& name_or_path);

/// The versioned JSON of a target file, with every setting.
std::string to_json(const Target& target);

void save_target(const Target& target, const std::filesystem::path& path);

}  // namespace layerscope
