#include "engine/hub/timm_model.h"

#include <map>

#include "engine/describe/description.h"
#include "engine/describe/labels.h"
#include "engine/describe/preprocessing_fields.h"

namespace layerscope::hub {
namespace {

using describe::Fields;
using describe::Json;

/// Older files have these settings at the top.
Fields pretrained_settings(const Fields& config) {
  return config.has("pretrained_cfg") ? Fields(config.object("pretrained_cfg")) : config;
}

Model head_from_config(const std::string& name, const Fields& config) {
  if (!config.has("architecture"))
    refuse("it names no \"architecture\", so this is not a timm model; export it to ONNX");
  const Fields settings = pretrained_settings(config);
  const Json steps{
      {"fit", settings.choice<const char*>("crop_mode", {{"center", "center_crop"}, {"squash", "squash"}})},
      {"crop_fraction", settings.number("crop_pct", 0.875)},
      {"filter", settings.text("interpolation", "bicubic")},
      {"mean", settings.at("mean")},
      {"deviation", settings.at("std")}};
  Model model{.name = name, .preprocessing = describe::read_preprocessing(Fields(steps))};
  if (config.has("label_names")) {
    Labels labels = labels_in(config.at("label_names"));
    model.labels = std::move(labels.names);
    model.label_ids = std::move(labels.ids);
  }
  return model;
}

std::filesystem::path description_of(const Fields& config) {
  static const std::map<std::string, std::string> bundled{{"efficientnet_b0", "efficientnet-b0"},
                                                          {"mobilenetv2_100", "mobilenetv2"},
                                                          {"mobilenetv3_large_100", "mobilenetv3-large"},
                                                          {"mobilenetv3_small_100", "mobilenetv3-small"},
                                                          {"resnet18", "resnet18"},
                                                          {"resnet34", "resnet34"},
                                                          {"resnet50", "resnet50"}};
  const auto found = bundled.find(config.text("architecture"));
  const auto path = found == bundled.end() ? std::nullopt : bundled_description(found->second);
  if (!path) {
    refuse("the architecture ", config.text("architecture"),
           " has no bundled description; export the model to ONNX, or use one of ",
           describe::listed(describe::keys_of(bundled)));
  }
  if (!config.object("model_args").empty() || config.text("global_pool", "avg") != "avg") {
    refuse("\"model_args\" or \"global_pool\" changes the architecture; export the model to ONNX");
  }
  return *path;
}

template <typename Reader>
auto from_config(const std::string& name, const FileFinder& find, const Reader& read) {
  const Json config = describe::read_json(find(kConfigFile));
  try {
    return read(Fields(config));
  } catch (const Error& error) {
    refuse(kConfigFile, " of ", name, ": ", error.what());
  }
}

}  // namespace

Model read_timm_head(const std::string& name, const FileFinder& find) {
  return from_config(name, find, [&](const Fields& config) { return head_from_config(name, config); });
}

Model read_timm_model(const std::string& name, const FileFinder& find, const InputBinding& binding) {
  Model model;
  // An unknown architecture is refused before the download. That may bring a newer revision, so the settings follow it.
  from_config(name, find, description_of);
  const std::filesystem::path weights = find(kWeightsFile);
  Checkpoint checkpoint;
  const std::filesystem::path description = from_config(name, find, [&](const Fields& config) {
    model = head_from_config(name, config);
    const Fields settings = pretrained_settings(config);
    checkpoint = {.classes = config.positive("num_classes", settings.integer("num_classes", 1000)),
                  .input = settings.integers("input_size")};
    if (checkpoint.input.size() != 3) refuse("\"input_size\" must be channels, height and width");
    return description_of(config);
  });
  checkpoint.weights = weights;
  Model described = read_description(description, binding, checkpoint);
  model.graph = std::move(described.graph);
  model.free_batch = described.free_batch;
  model.notes = std::move(described.notes);
  return model;
}

}  // namespace layerscope::hub
