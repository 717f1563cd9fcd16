#pragma once

#include <string>
#include <vector>

#include "engine/workflow/setup.h"

namespace layerscope {

/// Times are the least of several runs of the whole network, with no layers fused.
struct TimedKernel {
  KernelPin pin;  ///< what selects it in Recipe::kernels
  std::string kernel;
  bool in_use = false;
  double layer_ms = 0;
  double overhead_ms = 0;  ///< the conversions and transfers just before and after the layer
  double network_ms = 0;
};

/// Every kernel that could run the layer, fastest first by both its times; none if the layer needs no kernel. It plans
/// for itself, so any thread may call it. It takes from a fraction of a second to several.
std::vector<TimedKernel> time_kernels(const Setup& setup, const EngineOptions& engine, int layer,
                                      const Progress& progress = ignore_progress);

struct TimedDevice {
  std::string plugin;  ///< what selects it in EngineOptions
  std::string name;
  double network_ms = 0;  ///< from input to output, transfers included
  std::string refusal;    ///< why it has no time
  bool is_default = false;
};

/// Times the network on the processor, which comes first, and on each device. If a device is clearly faster, planners
/// with default options use it for this network, these precisions and this number of threads from now on.
std::vector<TimedDevice> measure_devices(const Setup& setup, const EngineOptions& engine,
                                         const Progress& progress = ignore_progress);

}  // namespace layerscope
