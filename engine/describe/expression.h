#pragma once

#include <map>
#include <string>

#include "engine/describe/json.h"

namespace layerscope::describe {

using Variables = std::map<std::string, Json>;

/// The value with every text that holds a `$` worked out: "$name" is that variable, "$width * 4" is arithmetic, and
/// "fc${$index + 1}" or "fc${index}" is text with a result put in.
Json evaluated(const Json& value, const Variables& variables);

}  // namespace layerscope::describe
