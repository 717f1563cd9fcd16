#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/graph/progress.h"
#include "engine/plan/planner.h"

/// Activation ranges from the places that users name. `planner` is a planner for `model`, and each result's `source`
/// says where it came from.
namespace layerscope {

using SampleVisitor = std::function<void(std::shared_ptr<const Sample>)>;

/// Visits the samples in a picture, a video, an .npy array, or a folder of pictures or arrays, and says what they were.
/// An empty path takes the bundled samples if the model takes pictures, else seeded noise.
std::string for_each_sample(const Model& model, const std::filesystem::path& path, const SampleVisitor& visit,
                            const Progress& progress = ignore_progress);

/// A bounded choice of the samples that for_each_sample() finds.
struct SampleSet {
  Samples samples;
  std::string source;
  bool stand_in = false;  ///< as in Calibration
};

SampleSet gather_samples(const Model& model, const std::filesystem::path& path,
                         const Progress& progress = ignore_progress);

/// The samples that the recipe's calibration kept; if there are none, those at `path`.
SampleSet samples_behind(const Model& model, const Recipe& recipe, const std::filesystem::path& path,
                         const Progress& progress = ignore_progress);

/// From the samples that for_each_sample() finds.
std::shared_ptr<const Calibration> calibrate_on_path(const Model& model, Planner& planner,
                                                     const std::filesystem::path& path,
                                                     const Progress& progress = ignore_progress);

/// From one tensor for each input, which may hold several batches.
std::shared_ptr<const Calibration> calibrate_on_tensors(const Model& model, Planner& planner,
                                                        const std::vector<Tensor>& inputs, std::string source);

inline std::shared_ptr<const Calibration> calibrate_by_default(const Model& model, Planner& planner,
                                                               const Progress& progress = ignore_progress) {
  return calibrate_on_path(model, planner, {}, progress);
}

}  // namespace layerscope
