#pragma once

#include <layerscope/plugin.h>

#include <array>
#include <span>
#include <string>
#include <vector>

#include "device.h"
#include "kernels/parameters.h"

namespace layerscope::opencl {

// NOLINTNEXTLINE(bugprone-exception-escape): assigning releases a handle, which the bindings check
struct Launch {
  Program program;
  cl::Buffer parameters;
  std::array<int64_t, 3> groups{1, 1, 1};
};

/// A prepared layer. It is immutable: the cl::Kernel objects, which hold arguments, belong to queues.
struct DeviceKernel {
  std::string name;
  bool emulated = false;
  int64_t resident_bytes = 0;
  int64_t scratch_bytes = 0;
  int tensor_count = 0;  ///< scratch memory has the slot after them
  cl::Buffer data;
  std::vector<Launch> launches;
};

inline int64_t divide_up(int64_t count, int64_t size) { return (count + size - 1) / size; }

/// Collects the tables and parameters of a problem's first layer.
class KernelBuilder {
 public:
  KernelBuilder(Device& device, const ls_problem& problem) : device_(device), problem_(problem) {}

  Device& device() const { return device_; }
  const ls_problem& problem() const { return problem_; }
  const ls_layer& layer() const { return problem_.layers[0]; }
  const ls_tensor& input(int index = 0) const { return problem_.tensors[layer().inputs[index]]; }
  const ls_tensor& output() const { return problem_.tensors[layer().outputs[0]]; }

  /// Adds a table of zeros, aligned for any vector, and returns its index.
  int add_words(int64_t count);
  /// Valid until the next table is added.
  int32_t* words(int table) { return &data_[table]; }
  int add_bytes(const void* bytes, size_t size);
  template <typename Value>
  int add_table(const Value* values, int64_t count) {
    return add_bytes(values, count * sizeof(Value));
  }

  Tensor describe_input(int index = 0) { return describe(layer().inputs[index]); }
  Tensor describe_output();

  /// Throws if the device cannot run the program.
  template <typename Parameters>
  Launch launch(const ProgramRequest& request, const Parameters& parameters, int64_t work_items = 1) const {
    return launch_bytes(request, &parameters, sizeof parameters, work_items);
  }
  /// Sends the tables to the device, and adds the packing that an output of bits needs.
  DeviceKernel finish(std::string name, Launch main);

 private:
  Tensor describe(int slot);
  Launch launch_bytes(const ProgramRequest& request, const void* parameters, size_t size, int64_t work_items) const;

  Device& device_;
  const ls_problem& problem_;
  std::vector<int32_t> data_ = {0};  ///< a tensor of floats finds its zero point here
};

}  // namespace layerscope::opencl
