#include "engine/workflow/ranges.h"

#include <algorithm>

#include "engine/arrays/npy.h"
#include "engine/execute/calibrator.h"
#include "engine/vision/preprocess.h"
#include "engine/vision/sampling.h"
#include "engine/workflow/samples.h"

namespace layerscope {
namespace {

namespace fs = std::filesystem;

constexpr int kMostCalibrationPictures = 512;
constexpr int kBundledCalibrationPictures = 32;
constexpr int kNoiseSamples = 8;

std::shared_ptr<const Calibration> calibrate_on_pictures(const Model& model, Planner& planner,
                                                         const std::string& location, int limit,
                                                         const Progress& progress) {
  const ImageInput input = require_picture_input(model);
  Calibrator calibrator(planner);
  const auto observe = [&](const Frame& frame) {
    preprocess(frame, model.preprocessing, input, calibrator.input());
    calibrator.observe();
  };
  return calibrator.finish(sample_frames(location, limit, observe, progress));
}

void observe_arrays(const Graph& graph, const std::vector<Tensor>& inputs, Calibrator& calibrator) {
  const int64_t runs = run_count(graph, inputs);
  for (int64_t run = 0; run < runs; ++run) {
    for (size_t index = 0; index < inputs.size(); ++index) copy_run(inputs[index], run, calibrator.input(index));
    calibrator.observe();
  }
}

bool is_array_file(const fs::path& path) {
  const fs::path ending = path.extension();
  return (ending == ".npy" || ending == ".NPY") && !path.filename().string().starts_with('.');
}

/// The array that `path` names or the arrays that it holds, sorted; none if it has pictures or a video instead.
std::vector<fs::path> array_files(const fs::path& path) {
  if (is_array_file(path)) return {path};
  std::vector<fs::path> files;
  std::error_code not_a_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, not_a_folder)) {
    if (is_array_file(entry.path())) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<Tensor> read_array_of_each_input(const Graph& graph, const fs::path& folder) {
  if (!fs::is_directory(folder)) {
    refuse("The model has ", graph.inputs.size(), " inputs, so calibration takes a folder with NAME.npy for each");
  }
  std::vector<Tensor> inputs;
  inputs.reserve(graph.inputs.size());
  for (const Port& port : graph.inputs) inputs.push_back(read_npy(folder / fs::path(port.name + ".npy").filename()));
  return inputs;
}

}  // namespace

std::shared_ptr<const Calibration> calibrate_on_path(const Model& model, Planner& planner, const fs::path& path,
                                                     const Progress& progress) {
  const std::vector<fs::path> files = array_files(path);
  if (files.empty()) return calibrate_on_pictures(model, planner, path.string(), kMostCalibrationPictures, progress);

  const std::string source = "the arrays in " + fs::weakly_canonical(fs::absolute(path)).filename().string();
  if (model.graph.inputs.size() != 1) {
    return calibrate_on_tensors(model, planner, read_array_of_each_input(model.graph, path), source);
  }
  Calibrator calibrator(planner);
  for (size_t index = 0; index < files.size(); ++index) {
    progress("Calibrating", index, files.size());
    std::vector<Tensor> inputs;
    inputs.push_back(read_npy(files[index]));
    try {
      observe_arrays(model.graph, inputs, calibrator);
    } catch (const Error& error) {
      refuse("Cannot calibrate on ", files[index].string(), ". ", error.what());
    }
  }
  return calibrator.finish(source);
}

std::shared_ptr<const Calibration> calibrate_on_tensors(const Model& model, Planner& planner,
                                                        const std::vector<Tensor>& inputs, std::string source) {
  Calibrator calibrator(planner);
  observe_arrays(model.graph, inputs, calibrator);
  return calibrator.finish(std::move(source));
}

std::shared_ptr<const Calibration> calibrate_by_default(const Model& model, Planner& planner,
                                                        const Progress& progress) {
  if (picture_input(model)) {
    return calibrate_on_pictures(model, planner, bundled_samples_for(model), kBundledCalibrationPictures, progress);
  }
  Calibrator calibrator(planner);
  uint32_t seed = 0;
  for (int sample = 0; sample < kNoiseSamples; ++sample) {
    progress("Calibrating", sample, kNoiseSamples);
    for (size_t index = 0; index < model.graph.inputs.size(); ++index) {
      fill_with_noise(model.graph.inputs[index].type, calibrator.input(index), ++seed);
    }
    calibrator.observe();
  }
  return calibrator.finish("seeded noise");
}

}  // namespace layerscope
