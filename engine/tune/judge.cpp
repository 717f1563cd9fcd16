#include "engine/tune/judge.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/execute/sample_keeper.h"
#include "engine/platform/machine.h"
#include "engine/platform/parallel.h"
#include "engine/workflow/ranking.h"

namespace layerscope {
namespace {

constexpr int kComparedClasses = 10;
/// Stands for outputs that are not finite.
constexpr double kRuinousNoise = 1e6;
/// Of the answers that change between close classes, the share that is lost on balance. ImageNet classifiers lose about
/// an eighth while up to a tenth of their answers change.
constexpr double kLostShareOfChanges = 0.14;
/// A few easy samples show none of the close calls that real inputs hold, so 15 dB counts as a point in any case.
constexpr double kLeastDropForNoise = 30;

/// Below this, too little of an error would be left once its gain is taken out.
constexpr size_t kFewestClassesForGain = 5;

/// Adding one number to all of a classifier's scores changes no answer.
void remove_mean(std::vector<float>& scores) {
  const float mean = std::accumulate(scores.begin(), scores.end(), 0.0F) / static_cast<float>(scores.size());
  for (float& score : scores) score -= mean;
}

/// Nor does multiplying them all by one, as long as something is left of them.
void remove_gain(std::vector<float>& scores, const std::vector<float>& expected) {
  const float power = std::inner_product(expected.begin(), expected.end(), expected.begin(), 0.0F);
  if (scores.size() < kFewestClassesForGain || power == 0) return;
  const float gain = std::inner_product(scores.begin(), scores.end(), expected.begin(), 0.0F) / power;
  for (float& score : scores) score /= std::clamp(gain, 0.7F, 1.4F);
}

double mean_square(const std::vector<float>& values) {
  double squares = 0;
  for (const double value : values) squares += std::isinf(value) ? 0 : value * value;
  return squares / static_cast<double>(values.size());
}

}  // namespace

double Divergence::sqnr_db() const { return -10 * std::log10(noise); }

Judge::Judge(std::shared_ptr<const Model> model, Samples samples, int threads)
    : model_(std::move(model)),
      samples_(std::move(samples)),
      threads_(threads > 0 ? threads : available_cores()),
      classifier_(class_count(*model_) > 0),
      planner_(model_, {.threads = 1}),
      own_plan_(planner_.plan()),
      expected_(run(own_plan_, samples_)) {
  for (const Scores& scores : expected_) signal_ += mean_square(scores.values) / static_cast<double>(expected_.size());
  signal_ = std::max(signal_, double{std::numeric_limits<float>::min()});
}

std::vector<Judge::Scores> Judge::run(const std::shared_ptr<const Plan>& plan, const Samples& samples,
                                      const std::vector<Scores>* like) const {
  std::vector<Scores> results(samples.size());
  const size_t lanes = std::min<size_t>(threads_, samples.size());
  in_parallel(lanes, threads_, [&](size_t lane) {
    Executor executor(plan);
    for (size_t index = lane; index < samples.size(); index += lanes) {
      run_sample(executor, *samples[index]);
      Scores& scores = results[index];
      if (!classifier_) {
        for (size_t output = 0; output < model_->graph.outputs.size(); ++output) {
          scores.values.insert(scores.values.end(), executor.output(output).begin(), executor.output(output).end());
        }
        continue;
      }
      for (const ClassScore& top : top_classes(*model_, executor.output(), kComparedClasses)) {
        scores.classes.push_back(top.index);
      }
      const std::vector<float> all = log_probabilities(*model_, executor.output());
      for (const int chosen : like != nullptr ? (*like)[index].classes : scores.classes)
        scores.values.push_back(all[chosen]);
      remove_mean(scores.values);
    }
  });
  return results;
}

Divergence Judge::judge(const Recipe& recipe) {
  std::vector<Scores> results = run(planner_.plan(recipe), samples_, &expected_);
  const auto count = static_cast<double>(results.size());
  // The mean is taken over amplitudes, so that one wild sample does not drown the rest.
  double amplitude = 0;
  int agreeing = 0;
  for (size_t index = 0; index < results.size(); ++index) {
    std::vector<float>& errors = results[index].values;
    if (classifier_) remove_gain(errors, expected_[index].values);
    std::ranges::transform(errors, expected_[index].values, errors.begin(), std::minus());
    amplitude += std::sqrt(mean_square(errors)) / count;
    agreeing += classifier_ && !std::isnan(errors[0]) && results[index].classes[0] == expected_[index].classes[0];
  }
  const double noise = amplitude * amplitude / signal_;
  return {noise < kRuinousNoise ? noise : kRuinousNoise,
          classifier_ ? std::optional(100 * agreeing / count) : std::nullopt};
}

Judge::DropEstimate Judge::drop_estimate(const Samples& more_samples) {
  DropEstimate estimate;
  estimate.signal_ = signal_;
  for (const Scores& scores : expected_) estimate.log_probabilities_.push_back(scores.values);
  for (Scores& scores : run(own_plan_, more_samples)) estimate.log_probabilities_.push_back(std::move(scores.values));
  return estimate;
}

double Judge::DropEstimate::operator()(double noise) const {
  if (noise <= 0) return 0;
  double lost = 0;
  for (const std::vector<float>& scores : log_probabilities_) {
    // The error that `noise` measures has lost a degree of freedom to its mean, and one to its gain.
    const double deviation =
        std::sqrt(noise * signal_ * static_cast<double>(scores.size()) /
                  static_cast<double>(scores.size() - (scores.size() < kFewestClassesForGain ? 1 : 2)));
    double stays = 1;
    for (size_t rank = 1; rank < scores.size(); ++rank) {
      const double overtakes = std::erfc((scores[0] - scores[rank]) / (2 * deviation)) / 2;
      // The further behind a class was, the surer it is wrong.
      const double worse = std::pow(std::tanh((scores[0] - scores[rank]) / 2), 2);
      lost += stays * overtakes * (worse + (1 - worse) * kLostShareOfChanges);
      stays *= 1 - overtakes;
    }
  }
  return std::min(100.0,
                  std::max(100 * lost / static_cast<double>(log_probabilities_.size()), kLeastDropForNoise * noise));
}

}  // namespace layerscope
