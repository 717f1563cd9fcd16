#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace layerscope {

struct Labels {
  std::vector<std::string> names;
  std::vector<std::string> ids;  ///< empty, or a WordNet id for each name
};

/// Reads one name a line, perhaps after its number or WordNet id, or a JSON list, or a JSON object by class number.
Labels read_labels(const std::filesystem::path& path);

Labels labels_in(const nlohmann::ordered_json& list_or_object);

}  // namespace layerscope
