#pragma once

#include <filesystem>
#include <vector>

#include "engine/execute/executor.h"
#include "engine/workflow/picture_batches.h"
#include "engine/workflow/ranking.h"
#include "engine/workflow/setup.h"

namespace layerscope {

struct Classification {
  std::filesystem::path input;
  std::vector<ClassScore> top;
};

/// The `count` best classes of each picture; a folder stands for the pictures in it. Refuses an unreadable picture.
std::vector<Classification> classify(const Setup& setup, const EngineOptions& engine,
                                     const std::vector<std::filesystem::path>& inputs, int count,
                                     const Progress& progress = ignore_progress);

/// Runs one batch from a fresh state, and returns the `count` best classes of each of its pictures.
std::vector<std::vector<ClassScore>> classify_batch(const Model& model, Executor& executor, const PictureBatch& batch,
                                                    int count);

}  // namespace layerscope
