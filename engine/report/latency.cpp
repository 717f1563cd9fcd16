#include "engine/report/latency.h"

#include <algorithm>
#include <cmath>

namespace layerscope {
namespace {

double percentile(std::vector<double>& samples, double share) {
  const double rank = share * static_cast<double>(samples.size() - 1);
  const auto below = samples.begin() + static_cast<std::ptrdiff_t>(rank);
  std::ranges::nth_element(samples, below);
  if (below + 1 == samples.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, samples.end()), rank - std::floor(rank));
}

}  // namespace

Latency latency_of(std::vector<double> samples_ms) {
  if (samples_ms.empty()) return {};
  return {percentile(samples_ms, 0.5), percentile(samples_ms, 0.95), std::ssize(samples_ms)};
}

TimingLog::TimingLog(size_t capacity) : capacity_(std::max<size_t>(capacity, 1)) {}

void TimingLog::record(std::span<const double> step_ms, double run_ms) {
  if (step_ms.size() + 1 != width_) clear();
  width_ = step_ms.size() + 1;
  if (recorded_ < capacity_) samples_.resize(samples_.size() + width_);
  const std::span<double> run = std::span(samples_).subspan(recorded_++ % capacity_ * width_, width_);
  std::ranges::copy(step_ms, run.begin());
  run.back() = run_ms;
}

void TimingLog::clear() {
  samples_.clear();
  recorded_ = 0;
}

Timings TimingLog::timings() const {
  Timings timings;
  if (samples_.empty()) return timings;
  std::vector<double> column(samples_.size() / width_);
  for (size_t step = 0; step < width_; ++step) {
    for (size_t run = 0; run < column.size(); ++run) column[run] = samples_[run * width_ + step];
    timings.steps.push_back(latency_of(column));
  }
  timings.total = timings.steps.back();
  timings.steps.pop_back();
  return timings;
}

}  // namespace layerscope
