#pragma once

#include <layerscope/device.h>

#include <span>

#include "engine/graph/error.h"
#include "engine/runtime/prepared_kernel.h"

namespace layerscope {

/// A device's driver has failed, or its memory has run out.
class DeviceError : public Error {
 public:
  DeviceError(const Plugin& failed, const std::string& message) : Error(message), label(failed.label()) {}

  std::string label;
};

struct Device {
  Plugin plugin;  ///< its label selects the device
  std::string name;
  std::string driver;
};

/// Starts the plugin's drivers, which can take a while. Refuses, with the reason, if they find no device.
std::vector<Device> devices_of(const Plugin& plugin);

/// Those of every installed plugin; none is no fault.
std::vector<Device> installed_devices();

/// The device of a label, "opencl/1", or the first of a plugin, "opencl". Empty, with no driver started, unless a
/// plugin of that name has devices. Refuses a device that is not there.
std::optional<Device> find_device(const std::string& label);

/// The installed plugin or device that has this name or label. Refuses with the reason, or with the choices.
Plugin find_plugin(const std::string& name);

/// For a plugin that is not there: refuses with the reason why its file did not load, or else with the choices.
[[noreturn]] void refuse_plugin(const std::string& wanted, std::string (Plugin::*naming)() const);

/// Throws a DeviceError with the reason for which the plugin's last call failed.
[[noreturn]] void refuse_for_device(const Plugin& device);

/// A block of a device's memory, and numbered commands that work on it. See ls_devices.
class DeviceQueue {
 public:
  DeviceQueue(const Plugin& device, int64_t bytes);
  ~DeviceQueue() { functions().close(queue_); }
  DeviceQueue(const DeviceQueue&) = delete;
  DeviceQueue& operator=(const DeviceQueue&) = delete;

  const Plugin& device() const { return device_; }
  int command_count() const { return command_count_; }

  void add_kernel(const PreparedKernel& kernel, std::span<const int64_t> tensor_offsets, int64_t scratch_offset);
  void add_copy(ls_direction direction, int64_t offset, void* host, int64_t bytes);
  /// Runs one command for each of `milliseconds`, and waits.
  void run(int first, std::span<double> milliseconds);

 private:
  const ls_devices& functions() const { return *device_.functions().devices; }

  Plugin device_;
  ls_queue* queue_;
  int command_count_ = 0;
};

}  // namespace layerscope
