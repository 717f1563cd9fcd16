#pragma once

#include <layerscope/plugin.h>

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace layerscope {

/// A loaded plugin. Its library stays loaded, so copies are cheap and kernels may outlive it.
class Plugin {
 public:
  /// Refuses a broken file or another interface version.
  explicit Plugin(const std::filesystem::path& file, std::string instruction_set = {});
  /// One that is part of the program.
  explicit Plugin(const ls_plugin& functions) : functions_(&functions) {}

  const ls_plugin& functions() const { return *functions_; }
  std::string name() const { return functions_->name; }
  std::span<const ls_definition> definitions() const {
    return {functions_->definitions, static_cast<size_t>(functions_->definition_count)};
  }
  const std::string& instruction_set() const { return instruction_set_; }
  /// "cpu/avx2", "reference" or, for one device, "opencl/0".
  std::string label() const;

  /// Whether its kernels run on devices. Only what devices_of() gives can be asked for such kernels.
  bool has_devices() const { return functions_->devices != nullptr; }
  int device() const { return device_; }
  Plugin on_device(int device) const;

  /// As ls_plugin's, for this device.
  int32_t accept(ls_problem& problem, const char*& reason) const;

  bool operator==(const Plugin&) const = default;

 private:
  const ls_plugin* functions_ = nullptr;
  std::string instruction_set_;
  int device_ = -1;
};

struct PluginFile {
  std::filesystem::path path;
  std::optional<Plugin> plugin;
  std::string refusal;  ///< why there is none
  bool added = false;   ///< by add_plugin_file()
};

/// Also refuses a build of `cpu` that this processor cannot run.
Plugin load_plugin_file(const std::filesystem::path& file);

/// Puts a plugin before those of the folders, for the rest of the process. Only a user's own word may lead here, never
/// a path from a model, recipe or workspace. Refuses a broken file and a name that is taken.
void add_plugin_file(const std::filesystem::path& file);

/// In the order in which they are asked: the added files, the user's folder, others' plugins in the installation, the
/// builds of `cpu`, fastest first, and `reference`. The folders are read once.
std::vector<PluginFile> plugin_files();

/// Those of them that this processor can run. Refuses a broken `cpu` or `reference`; others that are broken, or run on
/// devices, are left out.
std::vector<Plugin> installed_plugins();

/// The plugins that a planner asks, in order. Empty arguments take the fastest; unknown ones are refused.
/// A device is among them only if it is the preferred one.
std::vector<Plugin> choose_plugins(const std::string& preferred, const std::string& instruction_set);

}  // namespace layerscope
