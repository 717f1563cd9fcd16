#pragma once

#include <string>
#include <string_view>

namespace layerscope {

/// The text with the user name, password and query of every URL in it removed.
std::string without_credentials(std::string_view text);

}  // namespace layerscope
