#include "engine/platform/urls.h"

namespace layerscope {
namespace {

/// A URL reaches up to the first of `ends`.
std::string cleaned(std::string_view text, std::string_view ends) {
  constexpr std::string_view kAfterScheme = "://";
  std::string shown;
  for (size_t scheme = 0; (scheme = text.find(kAfterScheme)) != std::string_view::npos;) {
    shown += text.substr(0, scheme + kAfterScheme.size());
    text.remove_prefix(scheme + kAfterScheme.size());

    std::string_view address = text.substr(0, text.find_first_of(ends));
    text.remove_prefix(address.size());
    // People paste passwords with '/', '?' and '@' unescaped, so everything up to the last '@' may be one.
    const size_t at = address.rfind('@');
    if (at != std::string_view::npos) {
      const bool within_query = address.substr(0, at).find('=', address.find_first_of("/?")) != std::string_view::npos;
      address = within_query ? "…" : address.substr(at + 1);
    }
    address = address.substr(0, address.find_first_of("?#"));
    // Many cameras take "/user=admin&password=…" in the path.
    const size_t setting = address.find('=');
    shown += setting == std::string_view::npos ? address : address.substr(0, address.rfind('/', setting) + 1);
  }
  return shown.append(text);
}

}  // namespace

std::string without_credentials(std::string_view text) { return cleaned(text, " \t\r\n"); }

std::string location_without_credentials(std::string_view location) { return cleaned(location, {}); }

}  // namespace layerscope
