#include "engine/plan/device_record.h"

#include "engine/graph/cost.h"
#include "engine/graph/error.h"
#include "engine/platform/files.h"
#include "engine/platform/locations.h"
#include "engine/platform/machine.h"

namespace layerscope {
namespace {

constexpr uintmax_t kLargestRecord = 4096;

std::filesystem::path record_folder() {
  const std::filesystem::path cache = cache_directory();
  return cache.empty() ? cache : cache / "faster-devices";
}

std::string record_name(const Graph& graph, const Recipe& recipe, int threads) {
  std::string measured = concatenate(processor_name(), '\n', threads, '\n');
  for (const Layer& layer : graph.layers) {
    measured += concatenate(layer.operation.index(), ' ', to_string(graph.shape(layer.outputs[0])), ' ',
                            cost_of(graph, layer).macs, ' ', to_string(precision_of(graph, recipe, layer)), '\n');
  }
  return concatenate(std::hex, std::hash<std::string>()(measured));
}

std::string record_of(const Device& device) {
  return concatenate("version 1\n", device.name, '\n', device.driver, '\n');
}

}  // namespace

std::optional<Plugin> recorded_device(const Graph& graph, const Recipe& recipe, int threads) {
  const std::filesystem::path folder = record_folder();
  std::error_code unreadable;
  if (!std::filesystem::exists(folder, unreadable)) return {};
  const std::filesystem::path file = folder / record_name(graph, recipe, threads);
  if (std::filesystem::file_size(file, unreadable) > kLargestRecord) return {};
  try {
    const std::string record = read_file(file);
    for (const Device& device : installed_devices()) {
      if (record_of(device) == record) return device.plugin;
    }
  } catch (const Error&) {
    return {};  // the processor can always do the work
  }
  return {};
}

void record_device(const Graph& graph, const Recipe& recipe, int threads, const Device* faster) {
  const std::filesystem::path folder = record_folder();
  if (folder.empty()) refuse("There is no folder for the measurement; set XDG_CACHE_HOME");
  const std::filesystem::path file = folder / record_name(graph, recipe, threads);
  std::error_code reported_by_writing;
  if (faster == nullptr) {
    std::filesystem::remove(file, reported_by_writing);
    return;
  }
  std::filesystem::create_directories(folder, reported_by_writing);
  write_file(file, record_of(*faster));
}

}  // namespace layerscope
