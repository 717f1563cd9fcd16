#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "api.h"
#include "cache.h"

namespace layerscope::opencl {

/// Every kernel can do with work-groups of this size.
inline constexpr int kSmallestGroup = 64;

struct ProgramRequest {
  std::vector<std::string> files;  ///< of the kernels folder, after those that every program has
  std::string options;
  int largest_group = 2 * kSmallestGroup;
  int smallest_group = kSmallestGroup;
};

// NOLINTNEXTLINE(bugprone-exception-escape): assigning releases a handle, which the bindings check
struct Program {
  cl::Program program;
  int group = 0;  ///< work items in a work-group; 0 if the device cannot run the smallest that was asked for
};

/// Any thread may use it. Its functions throw what the driver reports.
class Device {
 public:
  Device(const cl::Device& device, const std::filesystem::path& cache_folder);

  const cl::Device& handle() const { return device_; }
  const std::string& name() const { return name_; }
  const std::string& driver() const { return driver_; }
  const Cache& cache() const { return cache_; }
  int64_t largest_buffer() const { return largest_buffer_; }
  int largest_group() const { return largest_group_; }

  /// Made on first use, since that wakes the device.
  const cl::Context& context();
  cl::Buffer read_only_buffer(const void* bytes, size_t size);
  /// With the largest work-groups that the compiled kernel allows.
  Program program(const ProgramRequest& request);

 private:
  cl::Program compiled(const std::string& source, const std::string& options);

  cl::Device device_;
  std::string name_;
  std::string driver_;
  Cache cache_;
  int64_t largest_buffer_;
  int largest_group_;
  std::string options_ = "-cl-std=CL1.2";
  std::once_flag context_made_;
  cl::Context context_;
  std::mutex programs_mutex_;
  std::map<std::string, Program> programs_;
};

/// Adds the devices that can run the kernels, GPUs first and the largest of those first.
void find_devices(const std::filesystem::path& cache_folder, std::deque<Device>& devices);

}  // namespace layerscope::opencl
