#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

#include "engine/graph/model.h"
#include "engine/plan/planner.h"

namespace layerscope {

/// Changes to a model's own preprocessing. What is empty stays as it is.
struct PreprocessingEdits {
  std::optional<Preprocessing::Fit> fit;
  std::optional<double> crop_fraction;
  std::optional<Preprocessing::Filter> filter;
  std::optional<Preprocessing::ChannelOrder> channel_order;
  std::optional<bool> invert;
  std::optional<float> pixel_divisor;
  std::optional<std::array<float, 3>> mean;
  std::optional<std::array<float, 3>> deviation;

  bool operator==(const PreprocessingEdits&) const = default;
};

/// What the window and every command are told about a model. Only `model` is needed.
struct ModelOptions {
  std::string model;  ///< an .onnx file, a network description, a bundled name or a hub name
  InputBinding binding;
  std::string preprocess_like;
  PreprocessingEdits preprocessing;
  std::filesystem::path labels;

  std::optional<Precision> precision;  ///< for every layer that the recipe does not name
  std::filesystem::path recipe;
  bool resumes_work = false;  ///< the recipe was saved with these options, so its preprocessing goes over the lent one
  std::filesystem::path save_recipe;
  std::map<std::string, KernelPin> kernels;  ///< by layer name, over the recipe's
  std::filesystem::path calibration;         ///< a picture, a video, an .npy array, or a folder of pictures or arrays
  std::optional<RangeMethod> range_method;
  std::optional<Rounding> rounding;
  bool defer_fitting = false;  ///< for callers that fit weights later, or never use them

  EngineOptions engine;
};

}  // namespace layerscope
