#include "engine/load/catalog.h"

#include <algorithm>
#include <array>

#include "engine/describe/description.h"
#include "engine/hub/repository.h"
#include "engine/hub/timm_model.h"

namespace layerscope {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 5> kKnownHubModels{{
    {kFirstHubModel, "ResNet-18 for ImageNet, 47 MB"},
    {"timm/resnet50.a1_in1k", "ResNet-50 for ImageNet, 102 MB"},
    {"timm/mobilenetv2_100.ra_in1k", "MobileNetV2 for ImageNet, 14 MB"},
    {"timm/mobilenetv3_small_100.lamb_in1k", "MobileNetV3 (small) for ImageNet, 10 MB"},
    {"timm/efficientnet_b0.ra_in1k", "EfficientNet-B0 for ImageNet, 21 MB"},
}};

}  // namespace

std::vector<CatalogEntry> model_catalog() {
  using enum CatalogEntry::Origin;
  std::vector<CatalogEntry> entries;
  for (const BundledNetwork& network : bundled_networks()) {
    entries.push_back({network.name, network.summary, network.trained ? Bundled : RandomWeights});
  }
  for (const auto& [name, summary] : kKnownHubModels) {
    const hub::Repository repository(name);
    entries.push_back(
        {name, summary, Hub, !repository.cached(hub::kConfigFile) || !repository.cached(hub::kWeightsFile)});
  }
  std::ranges::stable_sort(entries, {}, &CatalogEntry::origin);
  return entries;
}

}  // namespace layerscope
