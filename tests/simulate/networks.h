#pragma once

#include <QTemporaryDir>
#include <numeric>

#include "engine/load/load_model.h"
#include "engine/platform/files.h"
#include "engine/quantize/recipe.h"
#include "engine/simulate/scalesim/topology.h"
#include "engine/simulate/settings.h"
#include "engine/simulate/simulate.h"
#include "engine/simulate/target_file.h"

namespace layerscope::testing {

/// A temporary file that lasts as long as the program.
inline std::string written(const char* name, std::string_view text) {
  static const QTemporaryDir folder;
  std::string path = folder.filePath(name).toStdString();
  write_file(path, text);
  return path;
}

/// From the rows of a SCALE-Sim topology.
inline std::vector<LayerWork> topology_of(std::string_view rows, const char* precision = "int8") {
  return read_topology(written("topology.csv", rows), parse_precision(precision)).layers;
}

/// Of a bundled name or a description, at one precision or else as the file has it.
inline std::vector<LayerWork> network_of(const std::string& name, const char* precision = nullptr) {
  const std::shared_ptr<const Model> model = load_model(name);
  const Recipe recipe = precision != nullptr ? uniform_recipe(model->graph, parse_precision(precision)) : Recipe();
  return workloads_of(model->graph, recipe);
}

inline Target target_with(const std::string& name, std::initializer_list<const char*> assignments) {
  Target target = open_target(name);
  for (const char* assignment : assignments) assign_setting(target, assignment);
  return target;
}

inline int64_t sum_of(const auto& numbers) { return std::accumulate(numbers.begin(), numbers.end(), int64_t{0}); }

}  // namespace layerscope::testing
