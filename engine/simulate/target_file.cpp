#include "engine/simulate/target_file.h"

#include <algorithm>
#include <array>

#include "engine/describe/fields.h"
#include "engine/graph/operations.h"
#include "engine/platform/files.h"
#include "engine/platform/locations.h"
#include "engine/simulate/scalesim/configuration.h"
#include "engine/simulate/settings.h"

namespace layerscope {
namespace {

constexpr std::string_view kTargetFormat = "layerscope-target";
constexpr int kTargetVersion = 1;
constexpr std::array<std::string_view, 3> kTargetKinds{"core-array", "systolic", "fpga"};
constexpr std::array kPresetSides{8, 16, 32};

std::filesystem::path preset_folder() { return resource_directory() / "targets"; }

Target target_of_kind(const std::string& kind) {
  if (kind == kTargetKinds[0]) return {.design = CoreArray()};
  if (kind == kTargetKinds[1]) return {.design = SystolicArray()};
  if (kind == kTargetKinds[2]) return {.clock_mhz = 100, .design = Fpga()};
  refuse("\"kind\" cannot be \"", kind.substr(0, 80), "\"; it is core-array, systolic or fpga");
}

std::string text_of_value(const describe::Json& value) {
  if (value.is_string()) return value.get<std::string>();
  const bool whole_float = value.is_number_float() && std::abs(value.get<double>()) < 1e18 &&
                           value.get<double>() == std::floor(value.get<double>());
  return whole_float ? std::to_string(value.get<int64_t>()) : describe::shown(value);
}

Target target_of_json(const describe::Json& json) {
  const describe::Fields fields(json, "a target");
  if (fields.text("format", std::string(kTargetFormat)) != kTargetFormat) {
    refuse("its format is ", describe::shown(fields.at("format")), ", not \"", kTargetFormat, '"');
  }
  if (const int64_t version = fields.positive("version", kTargetVersion); version > kTargetVersion) {
    refuse("it has version ", version, ", and this Layerscope reads up to ", kTargetVersion);
  }
  Target target = target_of_kind(describe::lower_case(std::string(describe::trimmed(fields.text("kind")))));
  target.name = fields.text("name", "");
  constexpr std::array<std::string_view, 5> kHeading{"format", "version", "kind", "name", "pins"};
  for (const auto& [key, value] : json.items()) {
    if (std::ranges::count(kHeading, key) == 0) setting_of(target, key).set(text_of_value(value));
  }
  const describe::Json& pins = fields.object("pins");
  for (const auto& pin : pins.items()) pin_layer(target, pin.key(), describe::Fields(pins).integers(pin.key()));
  check_target(target);
  return target;
}

Target read_target(const std::filesystem::path& path) {
  const std::string ending = describe::lower_case(path.extension().string());
  if (ending == ".cfg" || ending == ".ini") return read_scalesim_configuration(path);
  const describe::Json json = describe::read_json(path);
  try {
    return target_of_json(json);
  } catch (const Error& error) {
    refuse(path.string(), ": ", error.what());
  }
}

/// The buses grow with the array.
Target sized_core_array(const std::vector<std::string>& words) {
  if (words.size() > 3 || (words.size() == 3 && words[1] != words[2])) refuse("A core array is square: core-array:N");
  Target target;
  if (words.size() > 1) setting_of(target, "side").set(words[1]);
  auto& array = std::get<CoreArray>(target.design);
  array.on_chip_bytes_per_cycle = 8 * array.side;
  array.random_stores_per_cycle = array.ddr_bytes_per_cycle = array.side;
  return target;
}

Target sized_systolic_array(const std::vector<std::string>& words) {
  constexpr std::array kKeys{"rows", "columns", "dataflow"};
  if (words.size() == 2 || words.size() > 4) refuse("Name a systolic array as in systolic:12x14:ws");
  Target target{.design = SystolicArray()};
  for (size_t word = 1; word < words.size(); ++word) setting_of(target, kKeys[word - 1]).set(words[word]);
  return target;
}

}  // namespace

std::vector<std::string> target_presets() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(preset_folder())) {
    if (file.path().extension() == ".json") names.push_back(file.path().stem().string());
  }
  std::ranges::sort(names);
  std::vector<std::string> sized;
  sized.reserve(kPresetSides.size());
  for (const int side : kPresetSides) sized.push_back(concatenate("core-array:", side));
  names.insert(names.begin(), sized.begin(), sized.end());
  return names;
}

Target open_target(const std::string& name_or_path) {
  if (name_or_path.starts_with('{')) {
    return target_of_json(describe::Json::parse(name_or_path, nullptr, /*allow_exceptions=*/false));
  }
  const std::string name = describe::lower_case(name_or_path);
  const std::vector<std::string> words = describe::split(name, ":x");
  const auto is_of_kind = [&](std::string_view kind) { return name.substr(0, name.find(':')) == kind; };
  if (is_of_kind(kTargetKinds[0])) return sized_core_array(words);
  if (is_of_kind(kTargetKinds[1])) return sized_systolic_array(words);
  const std::vector<std::string> presets = target_presets();
  if (std::ranges::count(presets, name) > 0) return read_target(preset_folder() / (name + ".json"));
  std::error_code unreadable;
  if (std::filesystem::exists(name_or_path, unreadable)) return read_target(name_or_path);
  refuse("There is no target \"", name_or_path, "\". Give a .json or SCALE-Sim .cfg file, core-array:N, ",
         "systolic:RxC:os|ws|is, or one of ", describe::listed(presets));
}

std::string to_json(const Target& target) {
  describe::Json json{{"format", kTargetFormat},
                      {"version", kTargetVersion},
                      {"kind", kTargetKinds[target.design.index()]},
                      {"name", target.name}};
  Target copy = target;
  for (const Setting& setting : settings_of(copy)) {
    json[std::string(setting.key)] = std::visit(
        Overloaded{[&](Dataflow* /*dataflow*/) { return describe::Json(setting.choices()[setting.value()]); },
                   [](auto* value) { return describe::Json(*value); }},
        setting.field);
  }
  if (const auto* array = std::get_if<CoreArray>(&target.design)) {
    for (const auto& [layer, pin] : array->pins) json["pins"][layer] = {pin.rows, pin.columns, pin.reducing};
  } else if (const auto* fpga = std::get_if<Fpga>(&target.design)) {
    for (const auto& [layer, pin] : fpga->pins) json["pins"][layer] = {pin.pe, pin.simd};
  }
  return json.dump(2, ' ', false, describe::Json::error_handler_t::replace) + '\n';
}

void save_target(const Target& target, const std::filesystem::path& path) {
  check_target(target);
  write_file(path, to_json(target));
}

}  // namespace layerscope
