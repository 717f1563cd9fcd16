#pragma once

#include <string>
#include <vector>

namespace layerscope {

/// The first start shows kFirstHubModel. Where loading it is refused, kOfflineModel always opens.
inline constexpr const char* kFirstHubModel = "timm/resnet18.a1_in1k";
inline constexpr const char* kOfflineModel = "digits";

struct CatalogEntry {
  enum class Origin {
    Bundled,        ///< trained, and part of the product
    Hub,            ///< trained, and downloaded on first use
    RandomWeights,  ///< a bundled description for profiling only
  };
  std::string name;     ///< what load_model takes
  std::string summary;  ///< one line for a menu
  Origin origin = Origin::Bundled;
  bool needs_download = false;
};

/// The models that open by name, in the order of Origin. Looks at the disk only.
std::vector<CatalogEntry> model_catalog();

}  // namespace layerscope
