#include "engine/workflow/repeat_command.h"

#include <fmt/format.h>

#include <set>

#include "engine/graph/error.h"
#include "engine/report/text.h"
#include "engine/runtime/plugin.h"

namespace layerscope {
namespace {

/// What `--precision` would have to be; empty if none gives this recipe.
std::string uniform_precision_of(const Plan& plan) {
  std::set<std::string> tried;
  for (const auto& [layer, precision] : plan.recipe.layers) {
    if (!tried.insert(to_string(precision)).second) continue;
    if (uniform_recipe(plan.model->graph, precision).layers == plan.recipe.layers) return to_string(precision);
  }
  return {};
}

/// Whether the recipe holds more than its precisions and what a command finds by default.
bool has_choices_of_its_own(const Plan& plan) {
  const Recipe& recipe = plan.recipe;
  const bool own_ranges = recipe.calibration && !recipe.calibration->stand_in;
  return !recipe.kernels.empty() || !recipe.ranges.empty() || recipe.range_method != Recipe().range_method ||
         recipe.rounding != Recipe().rounding || (own_ranges && !recipe.layers.empty());
}

std::string with_commas(const auto& numbers) { return fmt::format("{}", fmt::join(numbers, ",")); }

void add_preprocessing_edits(std::vector<std::string>& words, const Preprocessing& loaded, const Preprocessing& used) {
  const auto add = [&](auto Preprocessing::*field, std::initializer_list<std::string> option) {
    if (used.*field != loaded.*field) words.insert(words.end(), option);
  };
  add(&Preprocessing::fit, {"--fit", used.fit == Preprocessing::Fit::Squash ? "squash" : "crop"});
  add(&Preprocessing::crop_fraction, {"--crop", fmt::to_string(used.crop_fraction)});
  add(&Preprocessing::filter, {"--filter", kFilterNames[static_cast<size_t>(used.filter)]});
  add(&Preprocessing::channel_order, {used.channel_order == Preprocessing::ChannelOrder::Bgr ? "--bgr" : "--rgb"});
  add(&Preprocessing::invert, {used.invert ? "--invert" : "--no-invert"});
  add(&Preprocessing::pixel_divisor, {"--divisor", fmt::to_string(used.pixel_divisor)});
  add(&Preprocessing::mean, {"--mean", with_commas(used.mean)});
  add(&Preprocessing::deviation, {"--std", with_commas(used.deviation)});
}

}  // namespace

std::filesystem::path recipe_beside(const std::filesystem::path& report, const Plan& plan) {
  const bool is_mixed = uniform_precision_of(plan).empty() && !is_as_in_file({plan.model, plan.recipe});
  return is_mixed || has_choices_of_its_own(plan) ? std::filesystem::path(report) += ".recipe.json" : "";
}

std::string repeat_command(const ModelOptions& options, const Plan& plan, const Preprocessing& preprocessing,
                           const EngineOptions& engine, const RepeatedRun& run) {
  std::vector<std::string> words{"layerscope-cli", "report", options.model};
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {option, value});
  };
  for (const auto& [name, shape] : options.binding.shapes) add("--input-shape", name + '=' + with_commas(shape));
  add("--batch", options.binding.batch > 1 ? std::to_string(options.binding.batch) : "");
  add("--preprocess-like", options.preprocess_like);
  add("--labels", options.labels.string());
  add_preprocessing_edits(words, plan.model->loaded_preprocessing, preprocessing);
  const std::filesystem::path recipe = recipe_beside(run.report, plan);
  add("--precision", recipe.empty() ? uniform_precision_of(plan) : "");
  add("--recipe", recipe.filename().string());
  add("--threads", engine.threads > 0 ? std::to_string(engine.threads) : "");
  for (const PluginFile& file : plugin_files()) add("--load-plugin", file.added ? file.path.string() : "");
  add("--plugin", engine.plugin);
  add("--isa", engine.instruction_set);
  add("--target", run.target);
  add("--images", run.labelled_folder);
  if (!run.fuse_blocks) words.emplace_back("--no-fusion");
  add("--out", run.report.filename().string());
  return command_text(words);
}

}  // namespace layerscope
