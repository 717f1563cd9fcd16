#include "engine/workflow/ranking.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "engine/graph/error.h"
#include "engine/workflow/samples.h"

namespace layerscope {
namespace {

bool keeps_values(const Operation& operation) {
  return std::holds_alternative<op::Reshape>(operation) || std::holds_alternative<op::Remap>(operation) ||
         std::holds_alternative<op::Convert>(operation);
}

bool gives_probabilities(const Operation& operation) {
  return std::visit(Overloaded{[](const op::Softmax& softmax) { return !softmax.logarithm; },
                               [](const auto& other) {
                                 if constexpr (requires { other.activation; }) {
                                   return other.activation.kind == Activation::Kind::Sigmoid;
                                 }
                                 return false;
                               }},
                    operation);
}

bool ends_in_probabilities(const Graph& graph) {
  ValueId value = graph.outputs[0].value;
  for (auto layer = graph.layers.rbegin(); layer != graph.layers.rend(); ++layer) {
    if (layer->outputs[0] != value) continue;
    if (!keeps_values(layer->operation)) return gives_probabilities(layer->operation);
    value = layer->inputs[0];
  }
  return false;
}

void apply_softmax(std::span<const float> scores, std::vector<ClassScore>& top) {
  const double highest = top.front().score;
  double sum = 0;
  for (const float score : scores) sum += std::exp(score - highest);
  for (ClassScore& entry : top) entry.score = static_cast<float>(std::exp(entry.score - highest) / sum);
}

}  // namespace

int class_count(const Model& model) {
  if (model.graph.outputs.empty()) return 0;
  const Shape& shape = model.graph.shape(model.graph.outputs[0].value);
  std::span<const int64_t> sample = shape;
  if (const int64_t batch = batch_size(model); batch > 1) {
    if (shape.empty() || shape[0] != batch) return 0;
    sample = sample.subspan(1);
  }
  const bool is_vector = std::ranges::count_if(sample, [](int64_t size) { return size > 1; }) == 1;
  return is_vector ? static_cast<int>(element_count(sample)) : 0;
}

int require_class_count(const Model& model) {
  const int classes = class_count(model);
  if (classes > 0) return classes;
  refuse(model.name, " is no classifier: its first output is ",
         to_string(model.graph.shape(model.graph.outputs.at(0).value)),
         ", not one score for each class. It can still be run on arrays and profiled");
}

std::vector<ClassScore> top_classes(const Model& model, std::span<const float> output, int count, int sample) {
  const size_t classes = class_count(model);
  if (classes == 0 || count < 1) return {};
  const std::span<const float> scores = output.subspan(sample * classes, classes);

  std::vector<int> order(classes);
  std::iota(order.begin(), order.end(), 0);
  const auto best_end = order.begin() + std::min<size_t>(count, classes);
  std::ranges::partial_sort(order, best_end, {}, [&](int index) {
    return std::pair(std::isnan(scores[index]) ? std::numeric_limits<float>::infinity() : -scores[index], index);
  });

  std::vector<ClassScore> top;
  for (const int index : std::span(order.begin(), best_end)) {
    top.push_back({index, index < model.labels.size() ? model.labels[index] : std::to_string(index), scores[index]});
  }
  if (!ends_in_probabilities(model.graph)) apply_softmax(scores, top);
  return top;
}

std::vector<float> log_probabilities(const Model& model, std::span<const float> output) {
  // A quantised softmax gives exact zeros.
  constexpr float kSmallestProbability = 1e-12F;
  std::vector<float> scores(output.begin(), output.begin() + class_count(model));
  if (!ends_in_probabilities(model.graph)) return scores;
  for (float& score : scores) score = std::log(std::max(score, kSmallestProbability));
  return scores;
}

}  // namespace layerscope
