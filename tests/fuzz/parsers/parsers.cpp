#include "tests/fuzz/parsers/parsers.h"

#include <array>
#include <fstream>

#include "engine/arrays/npy.h"
#include "engine/arrays/safetensors.h"
#include "engine/describe/description.h"
#include "engine/describe/labels.h"
#include "engine/graph/error.h"
#include "engine/load/load_model.h"
#include "engine/onnx/import_onnx.h"
#include "engine/report/report.h"
#include "engine/simplify/simplify.h"
#include "engine/simulate/scalesim/topology.h"
#include "engine/simulate/simulate.h"
#include "engine/simulate/target_file.h"
#include "engine/workflow/recipe_file.h"
#include "tests/fuzz/parsers/seeds.h"

namespace layerscope::testing {
namespace {

using std::filesystem::path;

void simplify_model(Model model) { simplify(model.graph); }

void read_every_tensor(const path& file) {
  const SafetensorsFile tensors(file);
  for (const auto& [name, entry] : tensors.entries()) tensors.read(name);
}

const Model& digits() {
  static const std::shared_ptr<const Model> model = load_model("digits");
  return *model;
}

/// A target that opens goes on into the simulator's arithmetic, which may find the network too large for it.
void simulate_digits(const path& file) {
  const Target target = open_target(file.string());
  try {
    simulate(workloads_of(digits().graph, uniform_recipe(digits().graph, parse_precision("int8"))), target);
  } catch (const Error&) {
  }
}

void read_target_file(const path& file) { open_target(file.string()); }

constexpr std::array kParsers{
    Parser{"onnx", ".onnx", [](const path& file) { simplify_model(import_onnx(file)); }, seeds::onnx},
    Parser{"npy", ".npy", [](const path& file) { read_npy(file); }, seeds::npy},
    Parser{"safetensors", ".safetensors", read_every_tensor, seeds::safetensors},
    Parser{"description", ".json", [](const path& file) { simplify_model(read_description(file)); },
           seeds::descriptions},
    Parser{"labels", ".txt", [](const path& file) { read_labels(file); }, seeds::labels},
    Parser{"recipe", ".json", [](const path& file) { load_recipe(file, digits()); }, seeds::recipes},
    Parser{"target", ".json", read_target_file, seeds::targets},
    Parser{"simulation", ".json", simulate_digits, seeds::targets},
    Parser{"scalesim", ".cfg", read_target_file, seeds::scalesim_configurations},
    Parser{"topology", ".csv", [](const path& file) { read_topology(file, {}); }, seeds::topologies},
    Parser{"report", ".json", [](const path& file) { read_summary(file); }, seeds::reports},
};

}  // namespace

bool Parser::accepts(std::string_view bytes, const path& folder) const {
  const path file = folder / concatenate("input", ending);
  std::filesystem::remove(file);
  std::ofstream(file, std::ios::binary) << bytes;
  try {
    read(file);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::span<const Parser> parsers() { return kParsers; }

}  // namespace layerscope::testing
