#include "engine/workflow/samples.h"

#include <algorithm>
#include <random>

#include "engine/graph/error.h"

namespace layerscope {
namespace {

/// 0 if the array does not fit the input.
int64_t runs_in(const Shape& array, const Shape& input) {
  if (array == input) return 1;
  if (input.empty()) return array == Shape{1} ? 1 : 0;
  const auto is_sample = [&](size_t first_axis) {
    return std::equal(array.begin() + first_axis, array.end(), input.begin() + 1, input.end());
  };
  if (input[0] == 1 && is_sample(0)) return 1;
  // The one axis of a vector is no batch.
  return array.size() > 1 && is_sample(1) && array[0] % input[0] == 0 ? array[0] / input[0] : 0;
}

}  // namespace

std::optional<ImageInput> picture_input(const Model& model) {
  const Graph& graph = model.graph;
  return graph.inputs.size() == 1 ? as_image(graph.shape(graph.inputs[0].value)) : std::nullopt;
}

ImageInput require_picture_input(const Model& model) {
  if (const std::optional<ImageInput> input = picture_input(model)) return *input;
  const Graph& graph = model.graph;
  refuse(model.name, " takes no pictures: ",
         graph.inputs.size() == 1 ? "its input is " + to_string(graph.shape(graph.inputs[0].value))
                                  : concatenate("it has ", graph.inputs.size(), " inputs"),
         ". Give it .npy arrays");
}

int64_t batch_size(const Model& model) {
  if (model.graph.inputs.empty()) return 1;
  const Shape& shape = model.graph.shape(model.graph.inputs[0].value);
  if (const std::optional<ImageInput> picture = as_image(shape)) return picture->batch;
  return shape.size() > 1 ? shape[0] : 1;
}

int64_t run_count(const Graph& graph, const std::vector<Tensor>& inputs) {
  int64_t common = 1;
  for (size_t index = 0; index < graph.inputs.size(); ++index) {
    const Port& port = graph.inputs[index];
    const Shape& given = inputs.at(index).shape;
    const int64_t runs = runs_in(given, graph.shape(port.value));
    if (runs == 0) {
      refuse("Input '", port.name, "' takes ", to_string(graph.shape(port.value)), ", but its array is ",
             to_string(given));
    }
    if (index > 0 && runs != common) {
      refuse("The arrays differ in their number of batches: ", common, " for '", graph.inputs[0].name, "', ", runs,
             " for '", port.name, "'");
    }
    common = runs;
  }
  return common;
}

void copy_run(const Tensor& array, int64_t run, std::span<float> input) {
  std::ranges::copy(std::span(array.values).subspan(run * input.size(), input.size()), input.begin());
}

void fill_with_noise(DataType type, std::span<float> input, uint32_t seed) {
  const bool is_real =
      type == DataType::Float32 || type == DataType::Float64 || type == DataType::Float16 || type == DataType::BFloat16;
  std::mt19937 generator(seed);
  std::normal_distribution<float> normal;
  for (float& value : input) value = is_real ? normal(generator) : static_cast<float>(generator() % 2);
}

}  // namespace layerscope
