#include "engine/tune/trade_offs.h"

#include <algorithm>
#include <numeric>

namespace layerscope {

TradeOffs::TradeOffs(std::vector<std::vector<TradeOption>> parts, double least_saving) {
  const auto better = [](const Step& left, const Step& right) {
    return left.saving * right.noise > right.saving * left.noise;
  };
  for (size_t part = 0; part < parts.size(); ++part) {
    const std::vector<TradeOption>& options = parts[part];
    std::vector<size_t> order(options.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {},
                             [&](size_t index) { return std::pair(options[index].noise, options[index].cost); });
    quietest_.choices.push_back(order[0]);
    quietest_.cost += options[order[0]].cost;
    quietest_.noise += options[order[0]].noise;

    // The lower convex hull: each step saves less for its noise than the one before it.
    const auto step_between = [&](size_t from, size_t to) {
      return Step{part, from, to, options[from].cost - options[to].cost, options[to].noise - options[from].noise};
    };
    std::vector<Step> hull;
    for (const size_t next : order) {
      const size_t last = hull.empty() ? order[0] : hull.back().to;
      if (options[next].cost >= options[last].cost * (1 - least_saving)) continue;
      Step step = step_between(last, next);
      for (; !hull.empty() && !better(hull.back(), step); hull.pop_back()) step = step_between(hull.back().from, next);
      hull.push_back(step);
    }
    steps_.insert(steps_.end(), hull.begin(), hull.end());
  }
  std::ranges::stable_sort(steps_, {}, [](const Step& step) { return step.noise / step.saving; });
}

void TradeOffs::take(const Step& step, Mix& mix) {
  mix.choices[step.part] = step.to;
  mix.cost -= step.saving;
  mix.noise += step.noise;
}

Mix TradeOffs::quietest() const { return quietest_; }

Mix TradeOffs::cheapest_within(double noise) const {
  // A step is not worth its noise if, at its rate, the whole limit would save less than this share.
  constexpr double kLeastReturn = 0.05;
  Mix mix = quietest_;
  for (const Step& step : steps_) {
    const bool pays = step.saving * noise >= kLeastReturn * mix.cost * step.noise;
    if (pays && mix.choices[step.part] == step.from && mix.noise + step.noise <= noise) take(step, mix);
  }
  return mix;
}

std::vector<Mix> TradeOffs::front(const std::vector<double>& noises) const {
  std::vector<Mix> mixes{quietest_};
  Mix mix = quietest_;
  auto next = steps_.begin();
  for (const double noise : noises) {
    for (; next != steps_.end() && mix.noise + next->noise <= noise; ++next) take(*next, mix);
    if (mix.choices != mixes.back().choices) mixes.push_back(mix);
  }
  return mixes;
}

}  // namespace layerscope
