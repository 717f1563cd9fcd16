#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace layerscope {

/// Indented, without the credentials of URLs, and with what is not UTF-8 replaced: names come from users' files.
std::string json_text(nlohmann::ordered_json json);

}  // namespace layerscope
