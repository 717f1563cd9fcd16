#include "engine/simulate/scalesim/configuration.h"

#include <map>

#include "engine/describe/rows.h"
#include "engine/describe/text.h"
#include "engine/graph/error.h"
#include "engine/simulate/settings.h"

namespace layerscope {
namespace {

/// The keys that matter mean the same in every section, so sections are passed over.
class ConfigurationEntries {
 public:
  explicit ConfigurationEntries(std::string_view text) {
    for (const std::string& whole_line : describe::split(text, "\r\n")) {
      const std::string_view line = std::string_view(whole_line).substr(0, whole_line.find_first_of("#;"));
      const size_t separator = line.find_first_of(":=");
      if (separator == std::string_view::npos) continue;
      std::string_view value = describe::trimmed(line.substr(separator + 1));
      if (value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0]) {
        value = value.substr(1, value.size() - 2);
      }
      entries_.emplace(describe::lower_case(std::string(describe::trimmed(line.substr(0, separator)))), value);
    }
  }

  /// Empty if the key is not there.
  std::string value(const std::string& key) const {
    const auto [first, end] = entries_.equal_range(describe::lower_case(key));
    for (auto other = first; other != end; ++other) {
      if (other->second != first->second) refuse(key, " is given twice, as ", first->second, " and ", other->second);
    }
    return first == end ? "" : first->second;
  }

 private:
  std::multimap<std::string, std::string> entries_;
};

Target target_of_configuration(const ConfigurationEntries& entries) {
  Target target{.name = entries.value("run_name"), .design = SystolicArray()};
  const auto take = [&](const std::string& key, std::string_view setting, std::string_view unit = {}) {
    const std::string value = entries.value(key);
    if (value.empty()) refuse(key, " is missing");
    try {
      setting_of(target, setting).set(concatenate(value, unit));
    } catch (const Error& error) {
      refuse(key, " cannot be ", value.substr(0, 80), ": ", error.what());
    }
  };
  take("ArrayHeight", "rows");
  take("ArrayWidth", "columns");
  take("Dataflow", "dataflow");
  for (const auto& [memory, setting] : {std::pair{"Ifmap", "input_buffer_bytes"},
                                        {"Filter", "filter_buffer_bytes"},
                                        {"Ofmap", "output_buffer_bytes"}}) {
    // Version 1 left the unit out of these keys.
    for (const std::string& key : {concatenate(memory, "SramSz"), concatenate(memory, "SramSzkB")}) {
      if (!entries.value(key).empty()) take(key, setting, " KiB");
    }
  }

  const std::string mode = describe::lower_case(entries.value("InterfaceBandwidth"));
  if (mode == "user") {
    if (entries.value("Bandwidth").find(',') != std::string::npos) {
      refuse("Bandwidth lists several banks; give their sum as one number");
    }
    take("Bandwidth", "ddr_bytes_per_cycle");
    if (ddr_bytes_per_cycle(target) == 0) refuse("Bandwidth must be 1 or more");
  } else if (!mode.empty() && mode != "calc") {
    refuse("InterfaceBandwidth cannot be ", mode.substr(0, 80), "; it is USER or CALC");
  }
  if (describe::lower_case(entries.value("SparsitySupport")) == "true") {
    refuse("sparsity is not simulated; set SparsitySupport to false for the dense figures");
  }
  return target;
}

}  // namespace

Target read_scalesim_configuration(const std::filesystem::path& path) {
  const ConfigurationEntries entries(with_plain_spaces(describe::read_text(path)));
  try {
    return target_of_configuration(entries);
  } catch (const Error& error) {
    refuse(path.string(), ": ", error.what());
  }
}

}  // namespace layerscope
