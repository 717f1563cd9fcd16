#pragma once

#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "engine/graph/model.h"

namespace layerscope::pipeline {

/// A small description with branches, residuals, several outputs and changes of rank.
class RandomNetwork {
 public:
  /// In one that is `quantised`, every result and all weights have a format, as after training with quantisation.
  RandomNetwork(unsigned seed, bool quantised);

  const std::shared_ptr<const Model>& model() const { return model_; }
  std::string text() const;

  int between(int lowest, int highest) { return std::uniform_int_distribution(lowest, highest)(random_); }
  template <typename Item>
  Item pick(std::initializer_list<Item> items) {
    return items.begin()[between(0, static_cast<int>(items.size()) - 1)];
  }

 private:
  struct Result {
    std::string name;
    Shape shape;
  };

  /// Returns false, and changes nothing, if the layer does not fit its inputs.
  bool append(const std::string& keys);
  std::string format(const Shape& shape);
  void grow();
  void add_block(const Result& from);
  std::string window();
  std::string weighted(const Result& from);
  std::string joining(const Result& from);
  std::string moving(const Result& from);
  std::string other(const Result& from);
  std::string activation();
  int channels() { return pick({1, 3, 8, 16, 21, 32, 40, 70}); }
  int axis_of(const Result& from) { return between(1, static_cast<int>(from.shape.size()) - 1); }

  std::mt19937 random_;
  bool quantised_;
  std::vector<Result> results_;
  std::string layers_;
  std::string outputs_;
  std::shared_ptr<const Model> model_;
};

}  // namespace layerscope::pipeline
