#include "engine/describe/json.h"

#include <set>

#include "engine/describe/text.h"
#include "engine/graph/error.h"

namespace layerscope::describe {

Json read_json(const std::filesystem::path& path) {
  constexpr int kMaxNesting = 32;
  constexpr size_t kMaxKeys = 25'000;
  std::vector<std::set<std::string>> open_objects;
  const auto check = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > kMaxNesting) refuse(path.string(), " is nested past the limit of ", kMaxNesting, " levels");
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key) {
      if (!open_objects.back().insert(value.get<std::string>()).second) {
        refuse(path.string(), ": the key ", shown(value), " is given twice in one object");
      }
      if (open_objects.back().size() > kMaxKeys)
        refuse(path.string(), " has an object of more than ", kMaxKeys, " keys");
    }
    return true;
  };
  try {
    return Json::parse(read_text(path), check, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    refuse(path.string(), " is not valid JSON:", message.substr(message.find(']') + 1, 300));
  }
}

bool is_utf8(const std::string& text) {
  try {
    return !Json(text).dump().empty();
  } catch (const Json::type_error&) {
    return false;
  }
}

std::string shown(const Json& value) {
  constexpr size_t kLongest = 80;
  const std::string text = value.dump(-1, ' ', false, Json::error_handler_t::replace);
  return text.size() <= kLongest ? text
                                 : value.dump(-1, ' ', true, Json::error_handler_t::replace).substr(0, kLongest) + "…";
}

}  // namespace layerscope::describe
