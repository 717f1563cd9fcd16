#include "engine/live/internal/network.h"

#include <algorithm>

#include "engine/vision/preprocess.h"
#include "engine/workflow/samples.h"

namespace layerscope {

Network::Network(std::shared_ptr<const Model> model, const std::shared_ptr<const Plan>& plan)
    : model_(std::move(model)),
      plan_(plan),
      image_(picture_input(*model_)),
      executor_(plan),
      state_before_frame_(model_->graph.states.empty() ? nullptr : std::make_unique<Executor>(plan)) {}

void Network::continue_from(const Network& earlier) {
  if (!state_before_frame_ || earlier.plan_->model != plan_->model) return;
  executor_.take_state(earlier.executor_);
  state_before_frame_->take_state(*earlier.state_before_frame_);
}

void Network::reset_state() {
  executor_.reset_state();
  advance();
}

void Network::advance() {
  if (state_before_frame_) state_before_frame_->take_state(executor_);
}

void Network::set_input(const Frame* frame, uint32_t seed) {
  if (image_) {
    input_ = std::make_shared<const Frame>(input_picture(*frame, model_->preprocessing, *image_));
    write_input(*input_, model_->preprocessing, *image_, executor_.input());
    return;
  }
  const std::vector<Port>& ports = model_->graph.inputs;
  for (size_t index = 0; index < ports.size(); ++index) {
    fill_with_noise(ports[index].type, executor_.input(index), seed * ports.size() + index);
  }
}

void Network::run() {
  if (state_before_frame_) executor_.take_state(*state_before_frame_);
  executor_.run();
  ++runs_;
  top_ = top_classes(*model_, executor_.output());
}

bool Network::record(bool disturbed) {
  // Until there is a clean run, the others stand in: a changed precision then shows a time at once.
  const bool clean = !disturbed && runs_ > 1;
  if (!clean && undisturbed_runs_ > 0) return false;
  if (clean && undisturbed_runs_++ == 0) log_.clear();
  log_.record(executor_.step_ms(), executor_.run_ms());
  // Percentiles of thousands of steps would cost more than a frame, so large plans take them less often.
  if (runs_ % (1 + std::ssize(plan_->steps) / kStepsRankedPerRun) == 0 || undisturbed_runs_ < 2) {
    timings_ = log_.timings();
  }
  return clean;
}

void Network::feed(Executor& other) {
  for (size_t index = 0; index < model_->graph.inputs.size(); ++index) {
    std::ranges::copy(executor_.input(index), other.input(index).begin());
  }
  if (state_before_frame_) other.take_state(*state_before_frame_);
}

void Network::describe(Snapshot& snapshot) const {
  if (snapshot.plan != plan_) snapshot.sqnr_db.clear();
  if (snapshot.plan && snapshot.plan->model != plan_->model) {
    snapshot.maps = nullptr;
    snapshot.comparison = nullptr;
  }
  snapshot.model = model_;
  snapshot.plan = plan_;
  snapshot.input = input_;
  snapshot.top = top_;
  snapshot.last_run.run_ms = executor_.run_ms();
  snapshot.last_run.step_ms.assign(executor_.step_ms().begin(), executor_.step_ms().end());
  snapshot.last_work = executor_.work_spans();
  snapshot.timings = timings_;
  snapshot.timings_provisional = undisturbed_runs_ == 0;
}

}  // namespace layerscope
