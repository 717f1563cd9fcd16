#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/plan/planner.h"

namespace layerscope {

/// How far a recipe's outputs lie from those of the model as its file has it. It needs no labels.
struct Divergence {
  /// Mean squared error over the outputs' own power. For a classifier, of the log-probabilities of each sample's
  /// likeliest classes, less a common shift and gain. Independent errors add up.
  double noise = 0;
  std::optional<double> agreement;  ///< for a classifier: percent of samples with the same best class

  double sqnr_db() const;
};

/// Runs recipes on some samples and compares their outputs with the model's own.
class Judge {
 public:
  /// `threads` work on different samples; 0 takes every core.
  Judge(std::shared_ptr<const Model> model, Samples samples, int threads);

  Divergence judge(const Recipe& recipe);

  /// For a classifier: the points of top-1 accuracy that this much noise is expected to cost. It follows from how close
  /// the runners-up come to the best class, here and in `more_samples`.
  class DropEstimate {
   public:
    double operator()(double noise) const;

   private:
    friend class Judge;
    std::vector<std::vector<float>> log_probabilities_;
    double signal_ = 0;
  };
  DropEstimate drop_estimate(const Samples& more_samples);

  size_t sample_count() const { return samples_.size(); }
  bool is_classifier() const { return classifier_; }

 private:
  /// What is compared, for one picture of a batch or for all the outputs of a run.
  struct Scores {
    std::vector<int> classes;  ///< the likeliest, best first
    std::vector<float> values;
  };

  /// For each sample. With `like`, the values are those of its classes.
  std::vector<Scores> run(const std::shared_ptr<const Plan>& plan, const Samples& samples,
                          const std::vector<Scores>* like = nullptr) const;

  std::shared_ptr<const Model> model_;
  Samples samples_;
  int threads_;
  bool classifier_;
  Planner planner_;
  std::shared_ptr<const Plan> own_plan_;  ///< keeps the kernels that recipes of a few layers share with it
  std::vector<Scores> expected_;
  double signal_ = 0;
};

}  // namespace layerscope
