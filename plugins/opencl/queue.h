#pragma once

#include <layerscope/device.h>

#include <span>
#include <variant>
#include <vector>

#include "device_kernel.h"

namespace layerscope::opencl {

/// An ls_queue.
class Queue {
 public:
  /// Its memory starts as zeros.
  Queue(Device& device, int64_t bytes);

  void add_kernel(const DeviceKernel& kernel, const int64_t* tensor_offsets, int64_t scratch_offset);
  void add_copy(ls_direction direction, int64_t offset, void* host, int64_t bytes);
  void run(int first, std::span<double> milliseconds);

 private:
  struct BoundLaunch {
    cl::Kernel kernel;
    cl::NDRange all_items;
    cl::NDRange group;
  };
  struct Launches {
    cl::Buffer places;
    std::vector<BoundLaunch> launches;
  };
  struct Copy {
    ls_direction direction;
    size_t offset;
    void* host;
    size_t bytes;
  };
  using Command = std::variant<Launches, Copy>;

  /// Adds an event for each piece of it.
  void enqueue(const Command& command);

  Device& device_;
  cl::CommandQueue queue_;
  cl::Buffer arena_;
  std::vector<Command> commands_;
  std::vector<cl::Event> events_;
  std::vector<size_t> last_events_;  ///< for each command of a run
};

}  // namespace layerscope::opencl
