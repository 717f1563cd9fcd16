#pragma once

#include <string>
#include <string_view>

namespace layerscope {

/// The text with the user name, password, query and `key=value` path of every URL in it removed.
std::string without_credentials(std::string_view text);
/// The same for one path or URL, whose password may hold spaces.
std::string location_without_credentials(std::string_view location);

}  // namespace layerscope
