#include "engine/tune/objective.h"

#include <array>
#include <cmath>
#include <numeric>

#include "engine/describe/text.h"
#include "engine/report/text.h"
#include "engine/simulate/simulate.h"
#include "engine/simulate/target_file.h"
#include "engine/tune/stopwatch.h"

namespace layerscope {
namespace {

RecipeCost size_of(const Plan& plan) {
  RecipeCost cost;
  for (const PlannedLayer& layer : plan.layers) cost.layers.push_back(static_cast<double>(layer.weight_bytes));
  cost.total = std::reduce(cost.layers.begin(), cost.layers.end());
  return cost;
}

/// What the target cannot run costs without end.
RecipeCost cycles_of(const Plan& plan, const Target& target) try {
  const Simulation simulation = simulate(plan, target);
  RecipeCost cost{static_cast<double>(simulation.cycles)};
  for (const SimulatedLayer& layer : simulation.layers) cost.layers.push_back(static_cast<double>(layer.cycles));
  if (simulation.build && !simulation.build->shortage.empty()) cost.total = INFINITY;
  return cost;
} catch (const Error&) {
  return {INFINITY, std::vector<double>(plan.layers.size(), INFINITY)};
}

}  // namespace

std::string Objective::name() const {
  constexpr std::array kNames{"measured latency", "weight size", "simulated cycles"};
  return kNames[static_cast<size_t>(kind)];
}

std::string Objective::text(double cost) const {
  if (std::isinf(cost)) return "does not fit";
  if (kind == Kind::Latency) return milliseconds_text(cost);
  return kind == Kind::Size ? bytes_text(std::llround(cost)) : count_text(std::llround(cost)) + " cycles";
}

Objective parse_objective(const std::string& text) {
  if (describe::lower_case(text) == "latency") return {};
  if (describe::lower_case(text) == "size") return {Objective::Kind::Size};
  try {
    return {Objective::Kind::Cycles, open_target(text)};
  } catch (const Error& error) {
    refuse("The objective is latency, size or a target. ", error.what());
  }
}

std::vector<Precision> usual_precisions(const Objective& objective) {
  const std::array<std::vector<const char*>, 3> names{{
      {"fp32", "bf16", "int12", "int8", "w7a8", "w8a6:winograd", "w4a8"},
      {"fp32", "int12", "int8", "w7a8", "w6a8", "w5a8", "w4a8", "w3a8", "w2a8"},
      {"fp32", "int16", "int8", "int6", "w4a8", "int4", "w2a8", "int2"},
  }};
  std::vector<Precision> precisions;
  for (const char* name : names[static_cast<size_t>(objective.kind)]) precisions.push_back(parse_precision(name));
  return precisions;
}

std::vector<RecipeCost> costs_of(std::span<const Recipe> recipes, const Objective& objective, Planner& planner,
                                 PlanPurpose purpose, const Sample& sample, const Progress& progress) {
  std::vector<RecipeCost> costs;
  std::vector<std::shared_ptr<const Plan>> to_time;
  for (const Recipe& recipe : recipes) {
    progress("Planning", std::ssize(costs), std::ssize(recipes));
    const std::shared_ptr<const Plan> plan = planner.plan(recipe, purpose);
    if (objective.kind == Objective::Kind::Latency) to_time.push_back(plan);
    costs.push_back(objective.kind == Objective::Kind::Cycles ? cycles_of(*plan, objective.target) : size_of(*plan));
    costs.back().activation_bytes = plan->arena_bytes;
  }
  const std::vector<LeastTimes> times = time_in_turns(to_time, sample, progress);
  for (size_t index = 0; index < times.size(); ++index) {
    costs[index].total = times[index].total_ms;
    costs[index].layers = layer_ms(*to_time[index], times[index]);
  }
  return costs;
}

}  // namespace layerscope
