#include "engine/workflow/classify.h"

#include <algorithm>

#include "engine/vision/image_file.h"

namespace layerscope {
namespace {

std::vector<std::filesystem::path> with_folders_opened(const std::vector<std::filesystem::path>& inputs) {
  std::vector<std::filesystem::path> files;
  for (const std::filesystem::path& input : inputs) {
    std::error_code named_when_read;
    const auto found = std::filesystem::is_directory(input, named_when_read) ? list_images(input) : std::vector{input};
    if (found.empty()) refuse("The folder ", input.string(), " holds no pictures");
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

}  // namespace

std::vector<Classification> classify(const Setup& setup, const EngineOptions& engine,
                                     const std::vector<std::filesystem::path>& inputs, int count,
                                     const Progress& progress) {
  const Model& model = *setup.model;
  require_class_count(model);
  const std::vector<std::filesystem::path> files = with_folders_opened(inputs);
  Executor executor(Planner(setup.model, engine).plan(setup.recipe));

  std::vector<Classification> results;
  const auto rank = [&](const PictureBatch& batch) {
    for (std::vector<ClassScore>& top : classify_batch(model, executor, batch, count)) {
      results.push_back({files[results.size()], std::move(top)});
    }
  };
  const auto give_up = [](const std::string& refusal) { refuse(refusal); };
  for_each_picture_batch(model, files, engine.threads, rank, give_up, progress);
  return results;
}

std::vector<std::vector<ClassScore>> classify_batch(const Model& model, Executor& executor, const PictureBatch& batch,
                                                    int count) {
  std::ranges::copy(batch.tensor, executor.input().begin());
  executor.reset_state();
  executor.run();
  std::vector<std::vector<ClassScore>> tops(batch.files.size());
  for (int sample = 0; sample < tops.size(); ++sample)
    tops[sample] = top_classes(model, executor.output(), count, sample);
  return tops;
}

}  // namespace layerscope
