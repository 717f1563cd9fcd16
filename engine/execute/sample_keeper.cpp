#include "engine/execute/sample_keeper.h"

#include <algorithm>

namespace layerscope {

void SampleKeeper::offer(std::shared_ptr<const Sample> sample) {
  constexpr size_t kMostValues = size_t{40} << 20;
  constexpr size_t kMostSamples = 512;
  if (offered_++ % stride_ != 0) return;
  size_t values = 1;
  for (const std::vector<float>& input : *sample) values += input.size();
  kept_.push_back(std::move(sample));
  if (kept_.size() <= std::clamp<size_t>(kMostValues / values, 2, kMostSamples)) return;
  for (size_t index = 1; 2 * index < kept_.size(); ++index) kept_[index] = kept_[2 * index];
  kept_.resize((kept_.size() + 1) / 2);
  stride_ *= 2;
}

void run_sample(Executor& executor, const Sample& sample) {
  for (size_t index = 0; index < sample.size(); ++index)
    std::ranges::copy(sample[index], executor.input(index).begin());
  executor.reset_state();
  executor.run();
}

Samples spread_choice(const Samples& samples, size_t count) {
  Samples chosen(std::min(count, samples.size()));
  for (size_t index = 0; index < chosen.size(); ++index)
    chosen[index] = samples[index * samples.size() / chosen.size()];
  return chosen;
}

}  // namespace layerscope
