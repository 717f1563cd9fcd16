#include <cmath>

#include "cli/commands.h"
#include "cli/setup_summary.h"
#include "engine/arrays/npy.h"
#include "engine/workflow/run_arrays.h"

namespace layerscope::cli {
namespace {

/// NAME=FILE, or a FILE alone, whose path may hold an equals sign too.
NamedArray read_input_argument(const std::string& text) {
  const size_t equals = text.find('=');
  std::error_code no_file;
  if (equals == std::string::npos || std::filesystem::is_regular_file(text, no_file)) return {"", read_npy(text)};
  return {text.substr(0, equals), read_npy(text.substr(equals + 1))};
}

bool is_finite(const NamedArray& array) {
  return std::ranges::all_of(array.tensor.values, [](float value) { return std::isfinite(value); });
}

}  // namespace

Output run_command(const Call& call, const Progress& progress) {
  std::vector<NamedArray> inputs(call.inputs.size());
  std::ranges::transform(call.inputs, inputs.begin(), read_input_argument);
  const bool all_finite = std::ranges::all_of(inputs, is_finite);
  const auto [setup, outputs] =
      run_arrays(call.model, std::move(inputs), call.stream ? ArrayRows::Frames : ArrayRows::Samples, progress);

  std::error_code error;
  std::filesystem::create_directories(call.out, error);
  if (error) refuse("Cannot make the folder ", call.out, ": ", error.message());

  Json list = Json::array();
  Table table({{"Output"}, {"Shape"}, {"File"}});
  for (const NamedArray& output : outputs) {
    const std::filesystem::path file = std::filesystem::path(call.out) / concatenate(list.size(), ".npy");
    write_npy(file, output.tensor, output.type);
    list.push_back({{"name", output.name}, {"shape", output.tensor.shape}, {"file", file.string()}});
    table.add({output.name, to_string(output.tensor.shape), file.string()});
  }
  std::vector<std::string> notes = setup.model->notes;
  if (!all_finite) notes.emplace_back("An input holds NaN or infinity, which integer layers turn into finite numbers.");
  return {call.json ? json_with_setup(setup, {{"outputs", list}}) : setup_facts(setup).text() + '\n' + table.text(),
          notes};
}

}  // namespace layerscope::cli
