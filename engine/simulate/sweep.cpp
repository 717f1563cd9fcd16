#include "engine/simulate/sweep.h"

#include <algorithm>

#include "engine/describe/text.h"
#include "engine/simulate/settings.h"
#include "engine/simulate/simulate.h"

namespace layerscope {
namespace {

SweepPoint point_at(std::span<const LayerWork> layers, const Target& target, std::vector<int64_t> values) {
  try {
    const Simulation simulation = simulate(layers, target);
    return {std::move(values),      simulation.cycles,         simulation.frames_per_second,
            simulation.utilization, simulation.energy.total(), !simulation.build || simulation.build->shortage.empty(),
            verdict(simulation)};
  } catch (const Error& error) {
    return {.values = values, .verdict = error.what()};
  }
}

}  // namespace

SweepAxis parse_sweep_axis(Target target, std::string_view text) {
  const size_t equals = std::min(text.find('='), text.size());
  const Setting setting = setting_of(target, describe::trimmed(text.substr(0, equals)));
  SweepAxis axis{std::string(setting.key)};
  for (const std::string& value : describe::split(text.substr(equals), "=,")) {
    setting.set(value);
    axis.values.push_back(setting.value());
  }
  if (axis.values.empty()) refuse('"', text, "\" is not of the form KEY=8,16,32");
  return axis;
}

SweepAxis sweep_around(Target target, std::string_view key, int reach) {
  const Setting setting = setting_of(target, key);
  SweepAxis axis{std::string(setting.key)};
  for (int64_t choice = 0; choice < std::ssize(setting.choices()); ++choice) axis.values.push_back(choice);
  // 0 stands for "no limit" or "automatic", and doubling it leads nowhere.
  const int64_t middle = setting.value() > 0 ? setting.value() : int64_t{2} << reach;
  for (int power = -reach; power <= reach && setting.is_number(); ++power) {
    const int64_t value = power < 0 ? middle >> -power : middle << power;
    if (value >= std::max<int64_t>(setting.least, 1) && value <= setting.most) axis.values.push_back(value);
  }
  return axis;
}

std::vector<SweepPoint> sweep(std::span<const LayerWork> layers, const Target& target, std::span<const SweepAxis> axes,
                              const Progress& progress) {
  Target varied = target;
  std::vector<Setting> settings;
  int64_t count = 1;
  for (const SweepAxis& axis : axes) {
    if (std::ranges::count(axes, axis.key, &SweepAxis::key) > 1) refuse('"', axis.key, "\" is swept twice");
    settings.push_back(setting_of(varied, axis.key));
    count *= std::ssize(axis.values);
    if (count > kMostSweepPoints) refuse("A sweep has at most ", kMostSweepPoints, " targets");
  }
  std::vector<SweepPoint> points;
  for (int64_t index = 0; index < count; ++index) {
    progress("Sweeping", index, count);
    std::vector<int64_t> values(axes.size());
    int64_t rest = index;
    for (size_t axis = axes.size(); axis-- > 0; rest /= std::ssize(axes[axis].values)) {
      values[axis] = axes[axis].values[rest % std::ssize(axes[axis].values)];
      settings[axis].set(values[axis]);
    }
    points.push_back(point_at(layers, varied, std::move(values)));
  }
  return points;
}

}  // namespace layerscope
