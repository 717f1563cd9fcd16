#pragma once

#include <memory>
#include <string>

#include "engine/plan/plan.h"

namespace layerscope {

struct EdgeFormats;

struct EngineOptions {
  int threads = 0;              ///< 0 takes every core
  std::string plugin;           ///< preferred over the others, "opencl/1" for a device; empty takes the fastest
  std::string instruction_set;  ///< empty takes the best that the processor has
};

enum class PlanPurpose {
  Speed,           ///< blocks of layers may fuse
  TimeEachLayer,   ///< every layer is a step of its own
  InspectTensors,  ///< the same, and every tensor stays readable after a run
};

/// One way to run a layer.
struct KernelOption {
  KernelPin pin;
  std::string kernel;                ///< as a Step names it
  std::shared_ptr<const Plan> plan;  ///< of the recipe with that pin, for PlanPurpose::TimeEachLayer
};

/// Makes plans for one model. It remembers what its recent plans packed, so a changed recipe repacks only the layers
/// that it touches. One thread at a time may use it.
class Planner {
 public:
  /// Refuses a plugin or an instruction set that is not there, listing those that are.
  explicit Planner(std::shared_ptr<const Model> model, const EngineOptions& options = {});
  ~Planner();
  Planner(const Planner&) = delete;
  Planner& operator=(const Planner&) = delete;

  std::shared_ptr<const Plan> plan(const Recipe& recipe = {}, PlanPurpose purpose = PlanPurpose::Speed);

  /// With formats that were assigned elsewhere, as for a part of a larger model.
  std::shared_ptr<const Plan> plan_with_formats(const Recipe& recipe, const EdgeFormats& formats, PlanPurpose purpose);

  /// Every kernel of this machine that can run the layer at the recipe's precision, each once. It packs them all, and
  /// starts the drivers of devices. Empty for a layer that needs no kernel.
  std::vector<KernelOption> kernel_options(const Recipe& recipe, int layer);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace layerscope
