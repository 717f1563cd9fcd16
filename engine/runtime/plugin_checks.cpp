#include "engine/runtime/plugin_checks.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <span>

#include "engine/graph/error.h"

namespace layerscope {
namespace {

/// A 64-bit ELF file ends in its table of sections. The loader maps a cut one, and faults on reading past its end.
bool is_cut_short(const std::filesystem::path& file) {
  constexpr std::string_view kElf64 = "\177ELF\2\1";
  std::array<char, 64> header{};
  std::ifstream(file, std::ios::binary).read(header.data(), header.size());
  if (!std::string_view(header.data(), header.size()).starts_with(kElf64)) return false;
  const auto field = [&](size_t offset, size_t size) {
    uint64_t value = 0;
    std::memcpy(&value, header.data() + offset, size);
    return value;
  };
  const uint64_t size = std::filesystem::file_size(file);
  const uint64_t table_start = field(40, 8);
  return table_start > size || field(58, 2) * field(60, 2) > size - table_start;
}

/// Of letters, digits, '_', '-' and the `further` characters.
bool is_plain_name(const char* name, std::string_view further = {}) {
  return name != nullptr && *name != 0 && std::ranges::all_of(std::string_view(name), [&](char letter) {
           return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                  (letter >= '0' && letter <= '9') || letter == '_' || letter == '-' ||
                  further.find(letter) != std::string_view::npos;
         });
}

bool has_default(const ls_attribute& attribute) {
  if (attribute.type == LS_TEXT) return attribute.text != nullptr && attribute.count == 0;
  const bool is_list = attribute.type == LS_INTEGERS || attribute.type == LS_REALS;
  if (!is_list && attribute.type != LS_INTEGER && attribute.type != LS_REAL) return false;
  return attribute.count == 0 ? is_list
                              : attribute.numbers != nullptr && (is_list ? attribute.count > 0 : attribute.count == 1);
}

void check_definition(const ls_definition& definition, const std::string& file) {
  const std::string_view name = is_plain_name(definition.name, ".") ? definition.name : "";
  if (name.find('.') == std::string_view::npos || name.starts_with('.') || name.ends_with('.')) {
    refuse(file, " defines an operation whose name is not like \"com.example.Shrink\"");
  }
  if (definition.outline == nullptr) refuse(file, " gives ", name, " no shape rule");
  if (definition.fewest_inputs < 1 || definition.most_inputs < definition.fewest_inputs) {
    refuse(file, " gives ", name, ' ', definition.fewest_inputs, " to ", definition.most_inputs, " inputs");
  }
  if (definition.attribute_count < 0 || (definition.attribute_count > 0 && definition.attributes == nullptr)) {
    refuse(file, " lacks the attributes of ", name);
  }
  for (const ls_attribute& attribute : std::span(definition.attributes, definition.attribute_count)) {
    if (!is_plain_name(attribute.name, ".") || !has_default(attribute)) {
      refuse(file, " gives ", name, " an attribute without a name, or without a default of its type");
    }
  }
}

}  // namespace

void check_plugin_file(const std::filesystem::path& file) {
  std::error_code error;
  const bool is_file = std::filesystem::is_regular_file(file, error);
  if (!is_file) refuse("Cannot load the plugin ", file.string(), ": ", error ? error.message() : "it is not a file");
  if (is_cut_short(file)) refuse("Cannot load the plugin ", file.string(), ": the file is cut short");
}

void check_plugin_table(const ls_plugin* table, const std::filesystem::path& file) {
  const std::string path = file.string();
  if (table == nullptr) refuse(path, " declined to start");
  if (table->interface_version != LS_INTERFACE_VERSION) {
    refuse(path, " was built for plugin interface ", table->interface_version, ", not ", LS_INTERFACE_VERSION,
           "; build it against this version's headers");
  }
  if (!is_plain_name(table->name)) refuse(path, " needs a name of letters, digits, '_' and '-'");
  if (table->accept == nullptr || table->prepare == nullptr || table->release == nullptr ||
      (table->run == nullptr && table->devices == nullptr)) {
    refuse(path, " lacks one of the functions accept, prepare, run and release");
  }
  if (table->definition_count < 0 || (table->definition_count > 0 && table->definitions == nullptr)) {
    refuse(path, " lacks the definitions that it counts");
  }
  for (const ls_definition& definition : std::span(table->definitions, table->definition_count)) {
    check_definition(definition, path);
  }
}

}  // namespace layerscope
