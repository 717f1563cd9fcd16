#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

namespace layerscope::describe {

/// Keeps the order of keys, which is the order of a network's inputs.
using Json = nlohmann::ordered_json;

/// Allows comments. Refuses, naming the file, a syntax error with its line, a key given twice and deep nesting.
Json read_json(const std::filesystem::path& path);

bool is_utf8(const std::string& text);

/// The value as a message quotes it.
std::string shown(const Json& value);

}  // namespace layerscope::describe
