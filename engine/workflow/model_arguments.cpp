#include "engine/workflow/model_arguments.h"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>

#include "engine/graph/error.h"
#include "engine/runtime/plugin.h"

namespace layerscope {
namespace {

constexpr int kMostThreads = 256;
constexpr int64_t kLargestBatch = 4096;

/// Numbers that commas or the signs of multiplication separate, read the same in every locale.
template <typename Number>
std::vector<Number> parse_numbers(const std::string& text) {
  std::vector<Number> numbers;
  const std::string with_commas =
      CLI::detail::find_and_replace(CLI::detail::find_and_replace(text, "×", ","), "x", ",");
  for (const std::string& part : CLI::detail::split(with_commas, ',')) {
    const std::string digits = CLI::detail::trim_copy(part);
    const char* end = digits.data() + digits.size();
    Number number = 0;
    const std::from_chars_result read = std::from_chars(digits.data(), end, number);
    if (read.ec != std::errc() || read.ptr != end || !std::isfinite(number)) {
      refuse("'", digits, "' is not a ", std::is_integral_v<Number> ? "whole " : "", "number");
    }
    numbers.push_back(number);
  }
  return numbers;
}

double parse_one_number(const std::string& text) {
  const std::vector<double> numbers = parse_numbers<double>(text);
  if (numbers.size() != 1) refuse("takes one number, with a point before its decimals");
  return numbers[0];
}

std::array<float, 3> parse_channel_values(const std::string& text) {
  const std::vector<float> numbers = parse_numbers<float>(text);
  if (numbers.size() == 1) return {numbers[0], numbers[0], numbers[0]};
  if (numbers.size() != 3) refuse("takes one number or three, such as 0.485,0.456,0.406");
  return {numbers[0], numbers[1], numbers[2]};
}

void add_path_option(CLI::App& command, const std::string& name, const std::string& value_name, const std::string& help,
                     std::filesystem::path& path) {
  add_text_option(command, name, value_name, help, [&path](const std::string& text) {
    if (text.empty()) refuse("the path is empty");
    path = text;
  });
}

template <typename Choice>
void add_choice_option(CLI::App& command, const std::string& name, const std::string& help,
                       std::optional<Choice>& choice, const std::map<std::string, Choice>& choices) {
  const std::string names = CLI::detail::join(
      choices, [](const auto& entry) { return entry.first; }, "|");
  add_text_option(command, name, names, help, [&choice, choices, names](const std::string& text) {
    const auto found = choices.find(CLI::detail::to_lower(text));
    if (found == choices.end()) refuse("'", text, "' is none of ", names);
    choice = found->second;
  });
}

void add_precision_options(CLI::App& command, ModelOptions& options) {
  command.option_defaults()->group("Precision");
  add_text_option(command, "--precision", "P",
                  "fp32, bf16, fp16, fx16, intN, wXaY or binary; default: as the file has it",
                  [&options](const std::string& text) { options.precision = parse_precision(text); });
  add_path_option(command, "--recipe", "FILE", "Precisions for single layers, and saved ranges", options.recipe);
  add_path_option(command, "--save-recipe", "FILE", "Saves the precisions and ranges in use", options.save_recipe);
  add_path_option(command, "--calibration", "PATH", "Pictures, a video or .npy arrays for activation ranges",
                  options.calibration);
  add_choice_option(command, "--ranges", "How ranges are chosen; default: least-error", options.range_method,
                    {{"least-error", RangeMethod::LeastError},
                     {"min-max", RangeMethod::MinMax},
                     {"percentile", RangeMethod::Percentile}});
  add_choice_option(command, "--rounding", "Of weights; default: fitted, which takes a few seconds", options.rounding,
                    {{"fitted", Rounding::Fitted}, {"nearest", Rounding::Nearest}});
}

void add_input_options(CLI::App& command, ModelOptions& options) {
  command.option_defaults()->group("Inputs and labels");
  add_text_option(command, "--input-shape", "NAME=1,3,224,224", "Binds an input's free dimensions",
                  [&options](const std::string& text) { bind_shape(options.binding, text); })
      ->take_all();
  command.add_option("--batch", options.binding.batch, "Samples in one run")
      ->type_name("N")
      ->check(CLI::Range(int64_t{1}, kLargestBatch).description(""));
  add_path_option(command, "--labels", "FILE", "Class names, one a line", options.labels);
  command.add_option("--preprocess-like", options.preprocess_like, "Takes preprocessing and labels from another model")
      ->type_name("MODEL");
}

void add_preprocessing_options(CLI::App& command, PreprocessingEdits& edits) {
  using Fit = Preprocessing::Fit;
  using Filter = Preprocessing::Filter;
  using Order = Preprocessing::ChannelOrder;
  command.option_defaults()->group("Preprocessing: resize, then (pixel / divisor - mean) / std");
  add_choice_option(command, "--fit", "Cuts out the middle, or squashes the whole picture", edits.fit,
                    {{"crop", Fit::CenterCrop}, {"squash", Fit::Squash}});
  add_text_option(command, "--crop", "FRACTION", "The share of the side that is kept, such as 0.875",
                  [&edits](const std::string& text) { edits.crop_fraction = parse_one_number(text); });
  add_choice_option(command, "--filter", "How pictures are resized", edits.filter,
                    {{"nearest", Filter::Nearest}, {"bilinear", Filter::Bilinear}, {"bicubic", Filter::Bicubic}});
  command.add_flag_function(
      "--bgr,!--rgb", [&edits](int64_t votes) { edits.channel_order = votes > 0 ? Order::Bgr : Order::Rgb; },
      "The order of the channels");
  command.add_flag_function(
      "--invert,!--no-invert", [&edits](int64_t votes) { edits.invert = votes > 0; }, "Takes 255 - pixel");
  add_text_option(command, "--divisor", "X", "255 gives pixels of 0 to 1; 1 leaves them at 0 to 255",
                  [&edits](const std::string& text) { edits.pixel_divisor = parse_one_number(text); });
  add_text_option(command, "--mean", "X[,Y,Z]", "In the order of the channels",
                  [&edits](const std::string& text) { edits.mean = parse_channel_values(text); });
  add_text_option(command, "--std", "X[,Y,Z]", "Likewise",
                  [&edits](const std::string& text) { edits.deviation = parse_channel_values(text); });
}

void add_engine_options(CLI::App& command, ModelOptions& options) {
  EngineOptions& engine = options.engine;
  command.option_defaults()->group("Engine");
  command.add_option("--threads", engine.threads, "Default: every core")
      ->type_name("N")
      ->check(CLI::Range(1, kMostThreads).description(""));
  command.add_option("--plugin", engine.plugin, "Preferred over the others, such as reference, opencl or opencl/1")
      ->type_name("NAME");
  add_text_option(command, "--kernel", "LAYER=KERNEL", "Pins a layer's kernel, such as conv1=opencl; may be repeated",
                  [&options](const std::string& text) {
                    const size_t equals = text.rfind('=');
                    if (equals == std::string::npos) refuse("takes LAYER=KERNEL, such as conv1=opencl");
                    options.kernels[text.substr(0, equals)] = parse_kernel_pin(text.substr(equals + 1));
                  })
      ->take_all();
  add_plugin_file_option(command);
  command.add_option("--isa", engine.instruction_set, "An instruction set, such as avx2; default: the best")
      ->type_name("NAME");
}

}  // namespace

CLI::Option* add_text_option(CLI::App& command, const std::string& name, const std::string& value_name,
                             const std::string& help, const std::function<void(const std::string&)>& take) {
  const auto take_all = [name, take](const CLI::results_t& texts) {
    try {
      std::ranges::for_each(texts, take);
    } catch (const Error& error) {
      throw CLI::ValidationError(name, error.what());
    }
    return true;
  };
  return command.add_option(name, take_all, help)->type_name(value_name);
}

void add_plugin_file_option(CLI::App& command) {
  const auto load_all = [](const CLI::results_t& files) {
    for (const std::string& file : files) add_plugin_file(file);
    return true;
  };
  command.add_option("--load-plugin", load_all, "A plugin's file, asked before the others; may be repeated")
      ->type_name("FILE")
      ->take_all();
}

void bind_shape(InputBinding& binding, const std::string& text) {
  const size_t equals = text.rfind('=');
  if (equals == std::string::npos || equals == 0) refuse("takes NAME=SIZES, such as input=1,3,224,224");
  const Shape shape = parse_numbers<int64_t>(text.substr(equals + 1));
  if (*std::ranges::min_element(shape) < 1) refuse("every size must be at least 1");
  binding.shapes[text.substr(0, equals)] = shape;
}

void add_model_options(CLI::App& command, ModelOptions& options) {
  const std::string callers_group = command.option_defaults()->get_group();
  add_precision_options(command, options);
  add_input_options(command, options);
  add_preprocessing_options(command, options.preprocessing);
  add_engine_options(command, options);
  command.option_defaults()->group(callers_group);
}

}  // namespace layerscope
