#include "engine/describe/document.h"

#include "engine/describe/fields.h"
#include "engine/describe/text.h"
#include "engine/graph/error.h"
#include "engine/platform/locations.h"

namespace layerscope::describe {
namespace {

constexpr int kDescriptionVersion = 1;
constexpr int kMaxExtensions = 16;

void check_top_level(const Fields& top) {
  if (!top.has("version"))
    refuse("it is not a network description, which starts with \"version\": ", kDescriptionVersion);
  if (top.integer("version") != kDescriptionVersion) {
    refuse("it has version ", top.integer("version"), ", and this program reads version ", kDescriptionVersion);
  }
  top.allow_only(
      "version name summary extends parameters inputs states outputs weights preprocessing labels blocks layers");
}

void anchor_paths(Json& document, const std::filesystem::path& folder) {
  const Fields top(document);
  if (top.has("weights")) {
    Json paths = Json::array();
    for (const Json& path : top.list("weights")) paths.push_back(folder / as_text(path, "weights"));
    document["weights"] = std::move(paths);
  }
  if (top.has("labels") && top.at("labels").is_string()) document["labels"] = folder / top.text("labels");
}

std::filesystem::path base_path(const std::string& name, const std::filesystem::path& folder) {
  if (lower_case(name).ends_with(".json")) return folder / name;
  const auto bundled = find_bundled_network(name);
  if (!bundled) refuse("it extends \"", name, "\", which is neither a .json file nor a bundled network");
  return *bundled;
}

Json read_extended(const std::filesystem::path& path, int depth) {
  Json document = read_json(path);
  std::filesystem::path base;
  try {
    const Fields top(document);
    check_top_level(top);
    if (top.has("extends")) base = base_path(top.text("extends"), path.parent_path());
    if (depth > kMaxExtensions) refuse("\"extends\" goes round in a circle or past ", kMaxExtensions, " files");
    anchor_paths(document, std::filesystem::absolute(path).parent_path());
  } catch (const Error& error) {
    refuse(path.string(), ": ", error.what());
  }
  if (base.empty()) return document;

  Json merged = read_extended(base, depth + 1);
  merged.erase("name");
  for (const auto& [key, value] : document.items()) {
    const bool by_entry = key == "blocks" || key == "parameters" || key == "preprocessing";
    if (by_entry && value.is_object() && merged[key].is_object()) {
      merged[key].update(value);
    } else {
      merged[key] = value;
    }
  }
  return merged;
}

}  // namespace

std::filesystem::path network_directory() { return resource_directory() / "networks"; }

std::optional<std::filesystem::path> find_bundled_network(const std::string& name) {
  const std::filesystem::path path = network_directory() / (lower_case(name) + ".json");
  std::error_code error;
  if (name.find('/') != std::string::npos || !std::filesystem::is_regular_file(path, error)) return std::nullopt;
  return path;
}

Json read_document(const std::filesystem::path& path) { return read_extended(path, 0); }

}  // namespace layerscope::describe
