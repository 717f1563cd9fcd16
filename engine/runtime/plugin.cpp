#include "engine/runtime/plugin.h"

#include <algorithm>
#include <functional>

#include "engine/graph/error.h"
#include "engine/platform/locations.h"
#include "engine/platform/machine.h"
#include "engine/platform/shared_library.h"
#include "engine/runtime/device.h"

namespace layerscope {
namespace {

/// Moves the plugins with that property to the front.
template <typename Property>
void prefer(std::vector<Plugin>& plugins, const std::string& wanted, const char* what, Property property) {
  const auto matches = [&](const Plugin& plugin) { return std::invoke(property, plugin) == wanted; };
  if (wanted.empty() || std::stable_partition(plugins.begin(), plugins.end(), matches) != plugins.begin()) return;
  std::string choices;
  for (const Plugin& plugin : plugins) {
    const std::string choice = std::invoke(property, plugin);
    if (!choice.empty()) choices += (choices.empty() ? "" : ", ") + choice;
  }
  refuse("The ", what, " \"", wanted, "\" is not available on this machine; choose from: ", choices);
}

constexpr std::string_view kCpuPrefix = "layerscope-cpu-";
constexpr std::string_view kReferenceFile = "layerscope-reference.so";

/// Empty unless the file is a build of the cpu plugin.
std::string instruction_set_of(const std::filesystem::path& file) {
  const std::string stem = file.stem().string();
  return stem.starts_with(kCpuPrefix) ? stem.substr(kCpuPrefix.size()) : "";
}

bool is_supported(const std::string& instruction_set) {
  return std::ranges::count(supported_instruction_sets(), instruction_set) > 0;
}

std::vector<std::filesystem::path> plugin_paths() {
  std::vector<std::filesystem::path> paths;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(plugin_directory(), missing)) {
    if (entry.path().extension() == ".so" && entry.path().filename() != kReferenceFile) paths.push_back(entry.path());
  }
  const std::vector<std::string> fastest_first = supported_instruction_sets();
  std::ranges::sort(paths, {}, [&](const std::filesystem::path& path) {
    return std::pair(std::ranges::find(fastest_first, instruction_set_of(path)), path);
  });
  paths.push_back(plugin_directory() / kReferenceFile);
  return paths;
}

PluginFile try_to_load(const std::filesystem::path& path) {
  const std::string instruction_set = instruction_set_of(path);
  if (!instruction_set.empty() && !is_supported(instruction_set)) {
    return {path, {}, "This processor does not have the instruction set " + instruction_set};
  }
  try {
    return {path, Plugin(path, instruction_set)};
  } catch (const Error& error) {
    return {path, {}, error.what()};
  }
}

}  // namespace

Plugin::Plugin(const std::filesystem::path& file, std::string instruction_set)
    : functions_(reinterpret_cast<decltype(&layerscope_plugin)>(load_symbol(file, "layerscope_plugin"))()),
      instruction_set_(std::move(instruction_set)) {
  if (functions_ == nullptr) refuse(file.string(), " declined to start");
  if (functions_->interface_version != LS_INTERFACE_VERSION) {
    refuse(file.string(), " was built for plugin interface ", functions_->interface_version, ", not ",
           LS_INTERFACE_VERSION);
  }
}

std::string Plugin::label() const {
  if (device_ >= 0) return concatenate(name(), '/', device_);
  return instruction_set_.empty() ? name() : name() + "/" + instruction_set_;
}

Plugin Plugin::on_device(int device) const {
  Plugin bound = *this;
  bound.device_ = device;
  return bound;
}

int32_t Plugin::accept(ls_problem& problem, const char*& reason) const {
  problem.device = device_;
  return functions_->accept(&problem, &reason);
}

std::vector<PluginFile> plugin_files() {
  std::vector<PluginFile> files;
  for (const std::filesystem::path& path : plugin_paths()) files.push_back(try_to_load(path));
  return files;
}

std::vector<Plugin> installed_plugins() {
  std::vector<Plugin> plugins;
  for (const PluginFile& file : plugin_files()) {
    if (file.plugin) {
      if (!file.plugin->has_devices()) plugins.push_back(*file.plugin);
    } else if (file.path.filename() == kReferenceFile || is_supported(instruction_set_of(file.path))) {
      refuse(file.refusal);
    }
  }
  return plugins;
}

std::vector<Plugin> choose_plugins(const std::string& preferred, const std::string& instruction_set) {
  std::vector<Plugin> builds = installed_plugins();
  prefer(builds, instruction_set, "instruction set", &Plugin::instruction_set);
  std::vector<Plugin> chosen;
  for (const Plugin& build : builds) {
    if (std::ranges::count(chosen, build.name(), &Plugin::name) == 0) chosen.push_back(build);
  }
  if (const std::optional<Device> device = find_device(preferred)) {
    chosen.insert(chosen.begin(), device->plugin);
  } else {
    prefer(chosen, preferred, "plugin", &Plugin::name);
  }
  return chosen;
}

}  // namespace layerscope
