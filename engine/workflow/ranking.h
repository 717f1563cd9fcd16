#pragma once

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "engine/graph/model.h"

namespace layerscope {

struct ClassScore {
  int index = 0;
  std::string label;  ///< the index as text if the model has no labels
  float score = 0;    ///< a probability

  bool operator==(const ClassScore&) const = default;
};

/// The number of class scores for each sample in the model's first output; 0 if the model is no classifier.
int class_count(const Model& model);

/// The same, refusing a model that is no classifier.
int require_class_count(const Model& model);

/// The best classes of one sample of the first output, best first; none if the model is no classifier. A softmax is
/// applied unless the model ends in one or in a sigmoid.
std::vector<ClassScore> top_classes(const Model& model, std::span<const float> output, int count = 5, int sample = 0);

/// Whether the best class is `index`. Scores that overflowed to NaN pick none.
inline bool picks(std::span<const ClassScore> top, int index) {
  return top[0].index == index && !std::isnan(top[0].score);
}

/// For each class of a classifier's first sample, the logarithm of its probability, up to one constant for all.
std::vector<float> log_probabilities(const Model& model, std::span<const float> output);

}  // namespace layerscope
