#include "engine/runtime/device.h"

#include "engine/graph/error.h"
#include "engine/platform/locations.h"

namespace layerscope {
namespace {

std::vector<Device> started_devices(const Plugin& plugin) {
  const std::filesystem::path cache = cache_directory();
  const std::u8string folder = cache.empty() ? u8"" : (cache / plugin.name()).u8string();
  const ls_device_info* list = nullptr;
  const int count = plugin.functions().devices->start(reinterpret_cast<const char*>(folder.c_str()), &list);
  std::vector<Device> devices;
  devices.reserve(count);
  for (int index = 0; index < count; ++index) {
    devices.push_back({plugin.on_device(index), list[index].name, list[index].driver});
  }
  return devices;
}

std::vector<Plugin> plugins_with_devices() {
  std::vector<Plugin> plugins;
  for (const PluginFile& file : plugin_files()) {
    if (file.plugin && file.plugin->has_devices()) plugins.push_back(*file.plugin);
  }
  return plugins;
}

}  // namespace

std::vector<Device> devices_of(const Plugin& plugin) {
  std::vector<Device> devices = started_devices(plugin);
  if (devices.empty()) refuse_for_device(plugin);
  return devices;
}

std::vector<Device> installed_devices() {
  std::vector<Device> devices;
  for (const Plugin& plugin : plugins_with_devices()) {
    for (Device& device : started_devices(plugin)) devices.push_back(std::move(device));
  }
  return devices;
}

std::optional<Device> find_device(const std::string& label) {
  if (label.empty()) return {};
  for (const Plugin& plugin : plugins_with_devices()) {
    if (plugin.name() != label.substr(0, label.find('/'))) continue;
    std::string choices;
    for (const Device& device : devices_of(plugin)) {
      if (label == plugin.name() || label == device.plugin.label()) return device;
      choices += concatenate(choices.empty() ? "" : ", ", device.plugin.label(), " (", device.name, ')');
    }
    refuse("The device \"", label, "\" is not available on this machine; choose from: ", choices);
  }
  return {};
}

Plugin find_plugin(const std::string& name) {
  if (const std::optional<Device> device = find_device(name)) return device->plugin;
  for (const Plugin& plugin : installed_plugins()) {
    if (plugin.name() == name || plugin.label() == name) return plugin;
  }
  refuse_plugin(name, &Plugin::label);
}

void refuse_for_device(const Plugin& device) {
  throw DeviceError(device, concatenate("Cannot use ", device.label(), ": ", device.functions().devices->failure()));
}

DeviceQueue::DeviceQueue(const Plugin& device, int64_t bytes)
    : device_(device), queue_(functions().open(device.device(), bytes)) {
  if (queue_ == nullptr) refuse_for_device(device_);
}

void DeviceQueue::add_kernel(const PreparedKernel& kernel, std::span<const int64_t> tensor_offsets,
                             int64_t scratch_offset) {
  if (functions().add_kernel(queue_, kernel.handle(), tensor_offsets.data(), scratch_offset) == 0) {
    refuse_for_device(device_);
  }
  ++command_count_;
}

void DeviceQueue::add_copy(ls_direction direction, int64_t offset, void* host, int64_t bytes) {
  if (functions().add_copy(queue_, direction, offset, host, bytes) == 0) refuse_for_device(device_);
  ++command_count_;
}

void DeviceQueue::run(int first, std::span<double> milliseconds) {
  const auto count = static_cast<int32_t>(milliseconds.size());
  if (count > 0 && functions().run(queue_, first, count, milliseconds.data()) == 0) refuse_for_device(device_);
}

}  // namespace layerscope
