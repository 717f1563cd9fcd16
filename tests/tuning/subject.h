#pragma once

#include <functional>
#include <string>

#include "engine/tune/judge.h"
#include "engine/workflow/ranges.h"
#include "engine/workflow/setup.h"

namespace layerscope::testing {

/// Normal numbers with this deviation.
Tensor normal_tensor(const Shape& shape, uint32_t seed, float deviation = 1);

/// A small network with seeded weights, and smooth pictures for it. Its layers are "first", "second" (3×3), "third"
/// (3×3, adds the output of "first"), "pool", "flat" and "last".
class Subject {
 public:
  static constexpr int kChannels = 16;

  /// Without a head it ends at "third", and is no classifier.
  explicit Subject(bool head = true);

  /// Edits a convolution's weights, in which an output channel has `row` values, and its bias.
  void edit(const std::string& layer,
            const std::function<void(std::vector<float>& weights, size_t row, std::vector<float>& bias)>& change);

  SampleSet samples(int count, uint32_t seed = 1) const;
  /// One precision throughout, with ranges from `samples`.
  Setup at(const std::string& precision, const SampleSet& samples) const;
  Setup at(const std::string& precision) const { return at(precision, samples(32)); }
  /// On samples that nothing was calibrated on.
  double sqnr_db(const Recipe& recipe) const;
  int index_of(const std::string& layer) const;

  std::shared_ptr<Model> model;
};

}  // namespace layerscope::testing
