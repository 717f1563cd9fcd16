#include "engine/describe/description.h"

#include <algorithm>

#include "engine/describe/document.h"
#include "engine/describe/expander.h"
#include "engine/describe/labels.h"
#include "engine/describe/ports.h"
#include "engine/describe/preprocessing_fields.h"

namespace layerscope {
namespace describe {
namespace {

void apply_checkpoint(Json& document, const Checkpoint& checkpoint) {
  document["weights"] = checkpoint.weights;
  document["parameters"]["classes"] = checkpoint.classes;
  Json& shape = document["inputs"].front() = checkpoint.input;
  shape.insert(shape.begin(), "batch");
}

Model head_of(const Fields& top, const std::filesystem::path& path) {
  Model model{.name = top.text("name", path.stem().string())};
  model.preprocessing = read_preprocessing(Fields(top.object("preprocessing")));
  if (top.has("labels")) {
    Labels labels = top.at("labels").is_string() ? read_labels(top.text("labels")) : labels_in(top.at("labels"));
    model.labels = std::move(labels.names);
    model.label_ids = std::move(labels.ids);
  }
  return model;
}

void add_graph(Model& model, const Fields& top, const InputBinding& binding) {
  std::vector<std::filesystem::path> weight_paths;
  for (const Json& path : top.list("weights")) weight_paths.emplace_back(path.get<std::string>());
  Workshop workshop{WeightFiles(weight_paths)};
  Variables parameters;
  for (const auto& [name, value] : top.object("parameters").items()) parameters[name] = evaluated(value, parameters);

  const Json ports =
      evaluated({{"inputs", top.object("inputs")}, {"states", top.object("states")}, {"outputs", top.list("outputs")}},
                parameters);
  model.free_batch = open_ports(workshop, Fields(ports), binding);
  const ValueId input = workshop.graph.inputs.front().value;
  close_ports(workshop, Fields(ports),
              Expander(workshop, top.object("blocks"), parameters).expand(top.at("layers"), input));
  model.graph = std::move(workshop.graph);

  model.random_weights = workshop.random.was_used();
  if (model.random_weights) {
    model.notes.emplace_back(
        "The description names no weights, so they are seeded random numbers: timings are real, results mean nothing.");
  }
  if (const std::vector<std::string> unread = workshop.files.unread(); !unread.empty()) {
    model.notes.push_back("No layer uses these arrays of the weights: " + listed(unread, 8) + '.');
  }
  if (!top.has("preprocessing") && as_image(model.graph.shape(input))) {
    model.notes.emplace_back(
        "The description gives no preprocessing, so pictures are cropped to fit and divided by 255.");
  }
}

template <typename Action>
Model naming_file(const std::filesystem::path& path, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    refuse(path.string(), ": ", error.what());
  }
}

}  // namespace
}  // namespace describe

Model read_description(const std::filesystem::path& path, const InputBinding& binding,
                       const std::optional<Checkpoint>& checkpoint) {
  describe::Json document = describe::read_document(path);
  if (checkpoint) describe::apply_checkpoint(document, *checkpoint);
  return describe::naming_file(path, [&] {
    const describe::Fields top(document);
    Model model = describe::head_of(top, path);
    describe::add_graph(model, top, binding);
    return model;
  });
}

Model read_description_head(const std::filesystem::path& path) {
  const describe::Json document = describe::read_document(path);
  return describe::naming_file(path, [&] { return describe::head_of(describe::Fields(document), path); });
}

std::optional<std::filesystem::path> bundled_description(const std::string& name) {
  return describe::find_bundled_network(name);
}

std::vector<BundledNetwork> bundled_networks() {
  std::vector<BundledNetwork> networks;
  std::error_code error;
  for (const auto& file : std::filesystem::directory_iterator(describe::network_directory(), error)) {
    if (file.path().extension() != ".json") continue;
    const describe::Json document = describe::read_document(file);
    const describe::Fields top(document);
    networks.push_back({file.path().stem().string(), top.text("summary", ""), top.has("weights")});
  }
  std::ranges::sort(networks, {}, &BundledNetwork::name);
  return networks;
}

}  // namespace layerscope
