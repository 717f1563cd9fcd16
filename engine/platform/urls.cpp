#include "engine/platform/urls.h"

namespace layerscope {

std::string without_credentials(std::string_view text) {
  constexpr std::string_view kAfterScheme = "://";
  std::string shown;
  for (size_t scheme = 0; (scheme = text.find(kAfterScheme)) != std::string_view::npos;) {
    shown += text.substr(0, scheme + kAfterScheme.size());
    text.remove_prefix(scheme + kAfterScheme.size());

    std::string_view address = text.substr(0, text.find_first_of(" \t\r\n"));
    text.remove_prefix(address.size());
    // People paste passwords with '/', '?' and '@' unescaped, so everything up to the last '@' may be one.
    const size_t at = address.rfind('@');
    if (at != std::string_view::npos) {
      const bool within_query = address.substr(0, at).find('=', address.find('?')) != std::string_view::npos;
      address = within_query ? "…" : address.substr(at + 1);
    }
    shown += address.substr(0, address.find_first_of("?#"));
  }
  return shown.append(text);
}

}  // namespace layerscope
