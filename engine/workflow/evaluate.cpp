#include "engine/workflow/evaluate.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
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
    baseline_top1 += baseline_best == truth;
    if (std::isnan(top[0].score)) return;
    top1 += top[0].index == truth;
    top5 +=
        std::ranges::find(top, truth, &ClassScore::index) - top.begin() < std::min<int64_t>(kTopFive, std::ssize(top));
    agreement += top[0].index == baseline_best;
  }

  double percent(int hits) const { return 100.0 * hits / images; }
};

double relative_entropy(const std::vector<ClassScore>& expected, const std::vector<ClassScore>& found) {
  constexpr double kSmallestProbability = 1e-12;
  std::vector<double> by_class(found.size());
  for (const ClassScore& entry : found) by_class[entry.index] = std::max<double>(entry.score, kSmallestProbability);
  double sum = 0;
  for (const ClassScore& entry : expected) {
    if (entry.score > kSmallestProbability) sum += entry.score * std::log(entry.score / by_class[entry.index]);
  }
  return sum;
}

}  // namespace

Interval confidence_interval(int hits, int trials) {
  constexpr double kDeviations = 1.96;
  constexpr double kSquare = kDeviations * kDeviations;
  const double centre = hits + kSquare / 2;
  const double reach = kDeviations * std::sqrt(static_cast<double>(hits) * (trials - hits) / trials + kSquare / 4);
  return {std::max(0.0, 100 * (centre - reach) / (trials + kSquare)),
          std::min(100.0, 100 * (centre + reach) / (trials + kSquare))};
}

std::string to_string(double percent, const Interval& interval) {
  return concatenate(std::fixed, std::setprecision(2), percent, "% (", std::setprecision(1), interval.low, " to ",
                     interval.high, ')');
}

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
  std::vector<FlippedImage> flipped;
  double divergence = 0;
  const int ranked = baseline ? class_count(model) : kTopFive;
  const auto score = [&](const PictureBatch& batch) {
    const auto tops = classify_batch(model, executor, batch, ranked);
    const auto baseline_tops = baseline ? classify_batch(model, *baseline, batch, ranked) : tops;
    for (size_t sample = 0; sample < tops.size(); ++sample) {
      const LabelledImage& image = labelled.images[batch.files[sample]];
      const int baseline_best = baseline_tops[sample][0].index;
      if (std::isnan(baseline_tops[sample][0].score)) {
        refuse(model.name, " gives scores that are not numbers (NaN) for ", image.path.string(),
               ", as its file has it");
      }
      hits.add(image.class_index, tops[sample], baseline_best);
      if (!baseline) continue;
      divergence += relative_entropy(baseline_tops[sample], tops[sample]);
      if (!picks(tops[sample], baseline_best))
        flipped.push_back({image.path, image.class_index, baseline_best, tops[sample][0].index});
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
          .unreadable = std::move(unreadable),
          .top1_interval = confidence_interval(hits.top1, hits.images),
          .top5_interval = confidence_interval(hits.top5, hits.images),
          .divergence = divergence / hits.images,
          .flipped = std::move(flipped)};
}

}  // namespace layerscope
