#include "engine/report/json_text.h"

#include "engine/platform/urls.h"

namespace layerscope {
namespace {

void remove_credentials(nlohmann::ordered_json& json) {
  if (json.is_string()) json = without_credentials(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (nlohmann::ordered_json& part : json) remove_credentials(part);
}

}  // namespace

std::string json_text(nlohmann::ordered_json json) {
  remove_credentials(json);
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace layerscope
