#include "engine/execute/calibrator.h"

#include <layerscope/tensor_layout.h>

#include "engine/execute/channel_accumulator.h"
#include "engine/execute/sample_keeper.h"
#include "engine/graph/error.h"
#include "engine/plan/program.h"

namespace layerscope {

struct Calibrator::State {
  struct Watched {
    ValueId value;
    std::string key;
    ChannelAccumulator accumulator;
  };

  explicit State(Planner& planner) : executor(planner.plan({}, PlanPurpose::InspectTensors)) {}
  const StoredTensor& stored(ValueId value) const { return executor.plan().program->tensors[value].stored; }

  Executor executor;
  std::vector<Watched> watched;
  SampleKeeper keeper;
  int64_t samples = 0;
};

Calibrator::Calibrator(Planner& planner) : state_(std::make_unique<State>(planner)) {
  const Graph& graph = state_->executor.plan().model->graph;
  const std::vector<std::string> keys = tensor_keys(graph);
  const std::vector<int> axes = channel_axes(graph);
  for (ValueId value = 0; value < std::ssize(keys); ++value) {
    if (keys[value].empty()) continue;
    ls_tensor decoded = state_->stored(value).describe();
    decoded.format.element = LS_F32;
    const int axis = axes[value];
    state_->watched.push_back({value, keys[value],
                               axis < 0 ? ChannelAccumulator(1, kit::element_count(decoded))
                                        : ChannelAccumulator(decoded.shape[axis], kit::strides(decoded)[axis])});
  }
}

Calibrator::~Calibrator() = default;

std::span<float> Calibrator::input(size_t index) { return state_->executor.input(index); }

void Calibrator::observe() {
  Sample sample;
  for (size_t index = 0; index < state_->executor.plan().model->graph.inputs.size(); ++index) {
    sample.emplace_back(input(index).begin(), input(index).end());
  }
  observe(std::make_shared<const Sample>(std::move(sample)));
}

void Calibrator::observe(std::shared_ptr<const Sample> sample) {
  for (size_t index = 0; index < sample->size(); ++index) std::ranges::copy((*sample)[index], input(index).begin());
  state_->keeper.offer(std::move(sample));
  state_->executor.run();
  ++state_->samples;
  for (State::Watched& watched : state_->watched) {
    const StoredTensor& stored = state_->stored(watched.value);
    const void* data = state_->executor.stored_data(watched.value);
    if (stored.format == Format()) {
      watched.accumulator.add({static_cast<const float*>(data), static_cast<size_t>(element_count(stored.shape))});
    } else {
      watched.accumulator.add(stored.decode(data));
    }
  }
}

std::shared_ptr<const Calibration> Calibrator::finish(std::string source, bool stand_in) const {
  if (state_->samples == 0) refuse("There is nothing to take activation ranges from in ", source);
  Calibration calibration{std::move(source), state_->samples, {}, stand_in, state_->keeper.kept()};
  for (const State::Watched& watched : state_->watched) {
    ChannelStatistics& statistics = calibration.tensors[watched.key] = watched.accumulator.statistics();
    const Shape& shape = state_->stored(watched.value).shape;
    const int64_t positions = element_count(shape) / shape[0] / std::ssize(statistics.mean);
    statistics.observations = static_cast<float>(state_->samples * std::max<int64_t>(1, positions));
  }
  return std::make_shared<const Calibration>(std::move(calibration));
}

}  // namespace layerscope
