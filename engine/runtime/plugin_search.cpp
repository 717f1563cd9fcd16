#include <algorithm>
#include <mutex>

#include "engine/graph/error.h"
#include "engine/platform/locations.h"
#include "engine/platform/machine.h"
#include "engine/platform/shared_library.h"
#include "engine/runtime/device.h"
#include "engine/runtime/plugin.h"

namespace layerscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCpuPrefix = "layerscope-cpu-";
constexpr std::string_view kReferenceStem = "layerscope-reference";

/// Empty unless the file is a build of the cpu plugin.
std::string instruction_set_of(const fs::path& file) {
  const std::string stem = file.stem().string();
  return stem.starts_with(kCpuPrefix) ? stem.substr(kCpuPrefix.size()) : "";
}

bool is_supported(const std::string& instruction_set) {
  return std::ranges::count(supported_instruction_sets(), instruction_set) > 0;
}

fs::path reference_path() { return plugin_directory() / (std::string(kReferenceStem) + kLibraryExtension); }

bool is_built_in(const fs::path& file) {
  return file == reference_path() || (file.parent_path() == plugin_directory() && !instruction_set_of(file).empty());
}

std::vector<fs::path> libraries_in(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(folder, missing)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (entry.path().extension() == kLibraryExtension && !hidden) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<fs::path> paths_in_folders() {
  std::vector<fs::path> own = libraries_in(plugin_directory());
  std::erase(own, reference_path());
  const std::vector<std::string> fastest_first = supported_instruction_sets();
  std::ranges::stable_sort(own, {}, [&](const fs::path& path) {
    return is_built_in(path) ? std::ranges::find(fastest_first, instruction_set_of(path)) - fastest_first.begin() : -1;
  });
  std::vector<fs::path> paths = libraries_in(user_plugin_directory());
  paths.insert(paths.end(), own.begin(), own.end());
  paths.push_back(reference_path());
  return paths;
}

PluginFile try_to_load(const fs::path& path) {
  try {
    return {path, load_plugin_file(path)};
  } catch (const Error& error) {
    return {path, {}, error.what()};
  }
}

/// Pins and `--plugin` go by name, and the product's own results must not be passed off.
void keep_names_apart(std::vector<PluginFile>& files) {
  for (auto file = files.begin(); file != files.end(); ++file) {
    if (!file->plugin || is_built_in(file->path)) continue;
    const std::string name = file->plugin->name();
    const auto earlier = std::find_if(
        files.begin(), file, [&](const PluginFile& other) { return other.plugin && other.plugin->name() == name; });
    if (name == "cpu" || name == "reference") {
      *file = {file->path, {}, concatenate(file->path.string(), " takes the name \"", name, "\" of a built-in plugin")};
    } else if (earlier != file) {
      *file = {file->path, {}, concatenate(file->path.string(), " has the same name as ", earlier->path.string())};
    }
  }
}

struct AddedFiles {
  std::mutex mutex;
  std::vector<PluginFile> files;
};

AddedFiles& added_files() {
  static AddedFiles added;
  return added;
}

void require_instruction_set(const std::vector<Plugin>& plugins, const std::string& wanted) {
  if (wanted.empty() || std::ranges::count(plugins, wanted, &Plugin::instruction_set) > 0) return;
  std::string choices;
  for (const Plugin& plugin : plugins) {
    const std::string& choice = plugin.instruction_set();
    if (!choice.empty()) choices += (choices.empty() ? "" : ", ") + choice;
  }
  refuse("The instruction set \"", wanted, "\" is not available on this machine; choose from: ", choices);
}

}  // namespace

Plugin load_plugin_file(const fs::path& file) {
  const std::string instruction_set = instruction_set_of(file);
  if (!instruction_set.empty() && !is_supported(instruction_set)) {
    refuse("This processor does not have the instruction set ", instruction_set);
  }
  return Plugin(file, instruction_set);
}

void add_plugin_file(const fs::path& file) {
  const Plugin plugin = load_plugin_file(file);
  AddedFiles& added = added_files();
  const std::scoped_lock lock(added.mutex);
  if (std::ranges::count(added.files, plugin, &PluginFile::plugin) > 0) return;
  std::vector<PluginFile> files = added.files;
  files.push_back({fs::absolute(file).lexically_normal(), plugin, {}, true});
  if (is_built_in(files.back().path)) return;
  keep_names_apart(files);
  if (!files.back().plugin) refuse(files.back().refusal);
  added.files = std::move(files);
}

std::vector<PluginFile> plugin_files() {
  static const std::vector<PluginFile> in_folders = [] {
    std::vector<PluginFile> found;
    for (const fs::path& path : paths_in_folders()) found.push_back(try_to_load(path));
    return found;
  }();
  AddedFiles& added = added_files();
  const std::scoped_lock lock(added.mutex);
  std::vector<PluginFile> files = added.files;
  for (const PluginFile& file : in_folders) {
    if (!file.plugin || std::ranges::count(added.files, file.plugin, &PluginFile::plugin) == 0) files.push_back(file);
  }
  keep_names_apart(files);
  return files;
}

std::vector<Plugin> installed_plugins() {
  std::vector<Plugin> plugins;
  for (const PluginFile& file : plugin_files()) {
    if (file.plugin) {
      if (!file.plugin->has_devices()) plugins.push_back(*file.plugin);
    } else if (file.path == reference_path() ||
               (is_built_in(file.path) && is_supported(instruction_set_of(file.path)))) {
      refuse(file.refusal);
    }
  }
  return plugins;
}

void refuse_plugin(const std::string& wanted, std::string (Plugin::*naming)() const) {
  std::vector<std::string> names;
  std::string choices;
  for (const PluginFile& file : plugin_files()) {
    if (!file.plugin && file.path.stem() == "layerscope-" + wanted.substr(0, wanted.find('/'))) {
      refuse("The plugin \"", wanted, "\" did not load: ", file.refusal);
    }
    if (!file.plugin || std::ranges::count(names, (*file.plugin.*naming)()) > 0) continue;
    choices += (choices.empty() ? "" : ", ") + names.emplace_back((*file.plugin.*naming)());
  }
  refuse("The plugin \"", wanted, "\" is not available on this machine; choose from: ", choices);
}

std::vector<Plugin> choose_plugins(const std::string& preferred, const std::string& instruction_set) {
  const std::vector<Plugin> builds = installed_plugins();
  require_instruction_set(builds, instruction_set);
  std::vector<Plugin> chosen;
  for (const Plugin& build : builds) {
    const bool suits =
        instruction_set.empty() || build.instruction_set().empty() || build.instruction_set() == instruction_set;
    if (suits && std::ranges::count(chosen, build.name(), &Plugin::name) == 0) chosen.push_back(build);
  }
  if (const std::optional<Device> device = find_device(preferred)) {
    chosen.insert(chosen.begin(), device->plugin);
  } else {
    if (!preferred.empty() && std::ranges::count(chosen, preferred, &Plugin::name) == 0)
      refuse_plugin(preferred, &Plugin::name);
    std::stable_partition(chosen.begin(), chosen.end(),
                          [&](const Plugin& plugin) { return plugin.name() == preferred; });
  }
  return chosen;
}

}  // namespace layerscope
