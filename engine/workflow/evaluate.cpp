#include "engine/workflow/evaluate.h"

#include <algorithm>
#include <optional>

#include "engine/vision/labelled_folder.h"
#include "engine/workflow/classify.h"
#include "engine/workflow/samples.h"

namespace layerscope {
namespace {

constexpr int kTopFive = 5;

struct Hits {
  int images = 0;
  int top1 = 0;
  int top5 = 0;
  int agreement = 0;
  int baseline_top1 = 0;

  void add(int truth, const std::vector<ClassScore>& top, int baseline_best) {
    ++images;
    top1 += top[0].index == truth;
    top5 += std::ranges::find(top, truth, &ClassScore::index) != top.end();
    agreement += top[0].index == baseline_best;
    baseline_top1 += baseline_best == truth;
  }

  double percent(int hits) const { return 100.0 * hits / images; }
};

}  // namespace

Evaluation evaluate(const Setup& setup, const EngineOptions& engine, const std::filesystem::path& folder,
                    const Progress& progress) {
  const Model& model = *setup.model;
  require_picture_input(model);
  const LabelledFolder labelled = read_labelled_folder(folder, model, require_class_count(model));
  std::vector<std::filesystem::path> files(labelled.images.size());
  std::ranges::transform(labelled.images, files.begin(), &LabelledImage::path);

  Planner planner(setup.model, engine);
  Executor executor(planner.plan(setup.recipe));
  std::optional<Executor> baseline;
  if (!is_as_in_file(setup)) baseline.emplace(planner.plan());

  Hits hits;
  std::vector<std::string> unreadable;
  const auto score = [&](const PictureBatch& batch) {
    const auto tops = classify_batch(model, executor, batch, kTopFive);
    const auto baseline_tops = baseline ? classify_batch(model, *baseline, batch, 1) : tops;
    for (size_t sample = 0; sample < tops.size(); ++sample) {
      hits.add(labelled.images[batch.files[sample]].class_index, tops[sample], baseline_tops[sample][0].index);
    }
  };
  const auto leave_out = [&](const std::string& refusal) { unreadable.push_back(refusal); };
  for_each_picture_batch(model, files, engine.threads, score, leave_out, progress);
  if (hits.images == 0) {
    refuse("No picture in ", folder.string(), " can be read", unreadable.empty() ? "" : ". " + unreadable.front());
  }

  return {.images = hits.images,
          .top1 = hits.percent(hits.top1),
          .top5 = hits.percent(hits.top5),
          .agreement = hits.percent(hits.agreement),
          .baseline_top1 = hits.percent(hits.baseline_top1),
          .matched_by = labelled.matched_by,
          .unreadable = std::move(unreadable)};
}

}  // namespace layerscope
