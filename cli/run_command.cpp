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

}  // namespace

Output run_command(const Call& call, const Progress& progress) {
  std::vector<NamedArray> inputs(call.inputs.size());
  std::ranges::transform(call.inputs, inputs.begin(), read_input_argument);
  const auto [setup, outputs, notes] =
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
  return {call.json ? json_with_setup(setup, {{"notes", notes}, {"outputs", list}})
                    : setup_facts(setup).text() + '\n' + table.text(),
          notes};
}

}  // namespace layerscope::cli
