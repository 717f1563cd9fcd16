#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/graph/model.h"
#include "engine/quantize/recipe.h"

namespace layerscope {

struct Program;

/// What a recipe came to for one layer of the model.
struct PlannedLayer {
  /// With power-of-two scales, the fraction bits and the shift that were used are filled in.
  Precision precision;
  Format input_format;
  Format output_format;
  int64_t weight_bytes = 0;  ///< stored: packed codes, scales and biases
  int64_t output_bytes = 0;
  bool emulated = false;
  int step = -1;          ///< −1 if it costs nothing, like a reshape that shares its input's memory
  std::string unmet_pin;  ///< why it does not run on the kernel that the recipe pins; empty if it does or has no pin
};

/// One timed row: a kernel that runs one layer, a fused block of them or a conversion; or a transfer between the
/// host and a device, whose fields are as a conversion's.
struct Step {
  std::string name;
  std::vector<int> layers;  ///< of the model; empty for a conversion
  int next_layer = 0;       ///< its first layer; for a conversion, the layer it precedes (the layer count at the end)
  std::string kernel;       ///< "cpu/avx512 conv int8"
  std::string precision;    ///< "int8", or for a conversion "fp32 → int8"
  int64_t macs = 0;
  int64_t resident_bytes = 0;  ///< weights as the kernel holds them
};

/// An immutable executable: chosen kernels, packed weights and a memory layout. Executors run it.
struct Plan {
  std::shared_ptr<const Model> model;
  Recipe recipe;
  std::vector<PlannedLayer> layers;  ///< one for each layer of the model
  std::vector<Step> steps;
  int threads = 1;
  std::string instruction_set;
  int64_t arena_bytes = 0;
  double packing_ms = 0;  ///< the one-time cost of making this plan: quantising and packing weights
  std::shared_ptr<const Program> program;
  std::string device;  ///< the names of the devices that some step runs on; empty if all run on the processor
};

}  // namespace layerscope
