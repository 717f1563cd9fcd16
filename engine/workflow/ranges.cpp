#include "engine/workflow/ranges.h"

#include <algorithm>

#include "engine/arrays/npy.h"
#include "engine/execute/calibrator.h"
#include "engine/execute/sample_keeper.h"
#include "engine/vision/preprocess.h"
#include "engine/vision/sampling.h"
#include "engine/workflow/samples.h"

namespace layerscope {
namespace {

namespace fs = std::filesystem;

constexpr int kMostCalibrationPictures = 512;
constexpr int kBundledCalibrationPictures = 32;
constexpr int kNoiseSamples = 8;

Sample empty_sample(const Graph& graph) {
  Sample sample;
  for (const Port& input : graph.inputs) sample.emplace_back(element_count(graph.shape(input.value)));
  return sample;
}

std::string visit_pictures(const Model& model, const std::string& location, int limit, const SampleVisitor& visit,
                           const Progress& progress) {
  const ImageInput input = require_picture_input(model);
  bool all_blank = true;
  const auto visit_frame = [&](const Frame& frame) {
    all_blank = all_blank && is_blank(frame);
    auto sample = std::make_shared<Sample>(empty_sample(model.graph));
    preprocess(frame, model.preprocessing, input, sample->front());
    visit(std::move(sample));
  };
  const std::string source = sample_frames(location, limit, visit_frame, progress);
  return all_blank ? source + " (all blank: is the lens covered?)" : source;
}

void visit_arrays(const Graph& graph, const std::vector<Tensor>& inputs, const SampleVisitor& visit) {
  const int64_t runs = run_count(graph, inputs);
  for (int64_t run = 0; run < runs; ++run) {
    auto sample = std::make_shared<Sample>(empty_sample(graph));
    for (size_t index = 0; index < inputs.size(); ++index) copy_run(inputs[index], run, (*sample)[index]);
    visit(std::move(sample));
  }
}

std::string visit_noise(const Graph& graph, const SampleVisitor& visit, const Progress& progress) {
  uint32_t seed = 0;
  for (int done = 0; done < kNoiseSamples; ++done) {
    progress("Calibrating", done, kNoiseSamples);
    auto sample = std::make_shared<Sample>(empty_sample(graph));
    for (size_t index = 0; index < sample->size(); ++index)
      fill_with_noise(graph.inputs[index].type, (*sample)[index], ++seed);
    visit(std::move(sample));
  }
  return "seeded noise";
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

std::string for_each_sample(const Model& model, const fs::path& path, const SampleVisitor& visit,
                            const Progress& progress) {
  if (path.empty()) {
    if (!picture_input(model)) return visit_noise(model.graph, visit, progress);
    return visit_pictures(model, bundled_samples_for(model), kBundledCalibrationPictures, visit, progress);
  }
  const std::vector<fs::path> files = array_files(path);
  if (files.empty()) return visit_pictures(model, path.string(), kMostCalibrationPictures, visit, progress);

  std::string source = "the arrays in " + fs::weakly_canonical(fs::absolute(path)).filename().string();
  if (model.graph.inputs.size() != 1) {
    visit_arrays(model.graph, read_array_of_each_input(model.graph, path), visit);
    return source;
  }
  for (size_t index = 0; index < files.size(); ++index) {
    progress("Calibrating", index, files.size());
    std::vector<Tensor> inputs;
    inputs.push_back(read_npy(files[index]));
    try {
      visit_arrays(model.graph, inputs, visit);
    } catch (const Error& error) {
      refuse("Cannot calibrate on ", files[index].string(), ". ", error.what());
    }
  }
  return source;
}

SampleSet gather_samples(const Model& model, const fs::path& path, const Progress& progress) {
  SampleKeeper keeper;
  std::string source = for_each_sample(
      model, path, [&](std::shared_ptr<const Sample> sample) { keeper.offer(std::move(sample)); }, progress);
  if (keeper.kept().empty()) refuse("There are no samples in ", source);
  return {keeper.kept(), std::move(source), path.empty()};
}

SampleSet samples_behind(const Model& model, const Recipe& recipe, const fs::path& path, const Progress& progress) {
  const Calibration* calibration = recipe.calibration.get();
  if (calibration == nullptr || calibration->kept.empty()) return gather_samples(model, path, progress);
  return {calibration->kept, calibration->source, calibration->stand_in};
}

std::shared_ptr<const Calibration> calibrate_on_path(const Model& model, Planner& planner, const fs::path& path,
                                                     const Progress& progress) {
  Calibrator calibrator(planner);
  const auto observe = [&](std::shared_ptr<const Sample> sample) { calibrator.observe(std::move(sample)); };
  return calibrator.finish(for_each_sample(model, path, observe, progress), path.empty());
}

std::shared_ptr<const Calibration> calibrate_on_tensors(const Model& model, Planner& planner,
                                                        const std::vector<Tensor>& inputs, std::string source) {
  Calibrator calibrator(planner);
  visit_arrays(model.graph, inputs,
               [&](std::shared_ptr<const Sample> sample) { calibrator.observe(std::move(sample)); });
  return calibrator.finish(std::move(source));
}

}  // namespace layerscope
