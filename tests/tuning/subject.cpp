#include "tests/tuning/subject.h"

#include <cmath>

#include "engine/execute/calibrator.h"
#include "engine/workflow/samples.h"
#include "tests/support/sketch/sketch.h"

namespace layerscope::testing {
namespace {

constexpr int kSide = 12;

}  // namespace

Tensor normal_tensor(const Shape& shape, uint32_t seed, float deviation) {
  Tensor tensor{shape, std::vector<float>(element_count(shape))};
  fill_with_noise(DataType::Float32, tensor.values, seed);
  for (float& value : tensor.values) value *= deviation;
  return tensor;
}

Subject::Subject(bool head) {
  Sketch sketch;
  uint32_t seed = 100;
  const auto weights = [&](const Shape& shape, float gain) {
    const auto columns = static_cast<float>(element_count(std::span(shape).subspan(1)));
    return op::Weights{std::make_shared<const Tensor>(normal_tensor(shape, ++seed, gain / std::sqrt(columns)))};
  };
  const auto convolve = [&](const char* name, std::vector<ValueId> inputs) {
    const op::Convolution convolution{.window = {{3, 3}, {1, 1}, {1, 1}, {1, 1}, {1, 1}},
                                      .weights = weights({kChannels, sketch.graph.shape(inputs[0])[1], 3, 3}, 1.4F),
                                      .bias = normal_tensor({kChannels}, ++seed, 0.1F).values,
                                      .activation = Activation::relu()};
    return sketch.layer(name, convolution, std::move(inputs));
  };
  const ValueId first = convolve("first", {sketch.input({1, 3, kSide, kSide})});
  ValueId last = convolve("third", {convolve("second", {first}), first});
  if (head) {
    last = sketch.layer("pool", op::Pool{.window = {{4, 4}, {4, 4}, {1, 1}, {0, 0}, {0, 0}}}, {last});
    last = sketch.layer("flat", op::Reshape{{1, kChannels * 9}}, {last});
    last = sketch.layer("last", op::Dense{weights({10, kChannels * 9}, 1)}, {last});
  }
  sketch.output(last);
  model = sketch.model();
}

int Subject::index_of(const std::string& layer) const {
  return static_cast<int>(std::ranges::find(model->graph.layers, layer, &Layer::name) - model->graph.layers.begin());
}

void Subject::edit(const std::string& layer,
                   const std::function<void(std::vector<float>&, size_t, std::vector<float>&)>& change) {
  auto& convolution = std::get<op::Convolution>(model->graph.layers[index_of(layer)].operation);
  Tensor weights = *convolution.weights.tensor;
  change(weights.values, weights.values.size() / kChannels, convolution.bias);
  convolution.weights.tensor = std::make_shared<const Tensor>(std::move(weights));
}

SampleSet Subject::samples(int count, uint32_t seed) const {
  SampleSet set{.source = "smooth noise"};
  for (int index = 0; index < count; ++index) {
    std::vector<float> values = normal_tensor(model->graph.shape(0), 1000 * seed + index, 0.3F).values;
    for (size_t at = kSide; at < values.size(); ++at) values[at] += 0.5F * values[at - 1] + 0.47F * values[at - kSide];
    set.samples.push_back(std::make_shared<const Sample>(Sample{std::move(values)}));
  }
  return set;
}

Setup Subject::at(const std::string& precision, const SampleSet& samples) const {
  Planner planner(model, {.threads = 1});
  Calibrator calibrator(planner);
  for (const auto& sample : samples.samples) calibrator.observe(sample);
  Recipe recipe = uniform_recipe(model->graph, parse_precision(precision));
  recipe.calibration = calibrator.finish(samples.source, samples.stand_in);
  return {model, recipe};
}

double Subject::sqnr_db(const Recipe& recipe) const {
  return Judge(model, samples(24, 77).samples, 1).judge(recipe).sqnr_db();
}

}  // namespace layerscope::testing
