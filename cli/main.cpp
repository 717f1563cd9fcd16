#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/commands.h"
#include "cli/console.h"
#include "engine/workflow/model_arguments.h"

namespace layerscope::cli {
namespace {

constexpr int kRefused = 1;
constexpr int kWrongCall = 2;
constexpr int kMissedLimit = 3;

using Command = Output (*)(const Call&, const Progress&);

/// The program's commands and their options. Parsing fills the call and picks the command.
class Grammar {
 public:
  Grammar() {
    app_.set_version_flag("--version", "layerscope-cli " LAYERSCOPE_VERSION);
    app_.require_subcommand(0, 1);
    app_.get_formatter()->column_width(36);
    add_classify();
    add_run();
    add_evaluate();
    add_diagnose();
    add_tune();
    add_compare();
    add_profile();
    add_kernels();
    add_devices();
    add_report();
    add_simulate();
    add_export();
    for (CLI::App* command : app_.get_subcommands({})) add_model_options(*command, call_.model);
    add_plugins();
  }

  /// Returns the exit status.
  int run(int argc, const char* const* argv) {
    call_.words.assign(argv, argv + argc);
    call_.words.at(0) = app_.get_name();
    try {
      app_.parse(argc, argv);
      if (chosen_ == nullptr) throw CLI::RequiredError("A command");
    } catch (const CLI::Success& help_or_version) {
      return app_.exit(help_or_version);
    } catch (const CLI::ParseError& error) {
      print_wrong_call(error);
      return kWrongCall;
    }
    const Output output = chosen_(call_, ProgressLine().callback());
    for (const std::string& note : output.notes) print_message("note: " + note);
    if (!(std::cout << output.text << std::flush)) refuse("Cannot write to standard output");
    for (const std::string& miss : output.missed_limits) print_message(miss);
    for (const std::string& failure : output.failures) print_message(failure);
    if (!output.failures.empty()) return kRefused;
    return output.missed_limits.empty() ? 0 : kMissedLimit;
  }

 private:
  CLI::App* add_plain_command(const std::string& name, const std::string& help, Command action) {
    CLI::App* command = app_.add_subcommand(name, help)->callback([this, action] { chosen_ = action; });
    command->add_flag("--json", call_.json, "Prints one JSON object instead of a table");
    return command;
  }

  CLI::App* add_command(const std::string& name, const std::string& help, Command action) {
    CLI::App* command = add_plain_command(name, help, action);
    command
        ->add_option("MODEL", call_.model.model, "An .onnx file, a network description, a bundled name or a hub name")
        ->required();
    return command;
  }

  void add_classify() {
    CLI::App* command = add_command("classify", "Names the best classes of pictures", classify_command);
    command->add_option("IMAGE", call_.inputs, "Pictures, or folders of them")->required();
    command->add_option("--top", call_.top, "Classes for each picture; default: 5")
        ->type_name("N")
        ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
  }

  void add_run() {
    CLI::App* command = add_command("run", "Runs the model on .npy arrays", run_command);
    command->add_option("--input", call_.inputs, "An array for each input; those without a name count in order")
        ->type_name("[NAME=]FILE");
    command->add_flag("--stream", call_.stream,
                      "The first axis counts frames, and state carries from each to the next");
    command->add_option("--out", call_.out, "Gets 0.npy, 1.npy, ... in the model's order")
        ->type_name("DIR")
        ->required();
  }

  void add_evaluate() {
    CLI::App* command = add_command("evaluate", "Scores labelled pictures, and compares with fp32", evaluate_command);
    command->add_option("FOLDER", call_.folder, "Has one sub-folder for each class")->required();
  }

  void add_diagnose() {
    CLI::App* command =
        add_command("diagnose", "Ranks layers by the damage of their precision, and says why", diagnose_command);
    command->add_option("--top", call_.worst_layers, "Layers in the table; default: 10")
        ->type_name("N")
        ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
  }

  void add_tune() {
    CLI::App* command = add_command("tune", "Finds the cheapest precisions that keep the accuracy", tune_command);
    TuneCall& tune = call_.tune;
    CLI::App* budget = command->add_option_group("Budget");
    budget->require_option();
    budget->add_option("--max-drop", tune.max_drop, "Points of top-1 that a classifier may lose")
        ->type_name("POINTS")
        ->check(CLI::Range(0.0, 100.0).description(""));
    budget->add_option("--min-sqnr", tune.min_sqnr, "The least SQNR of the outputs")
        ->type_name("DB")
        ->check(CLI::Range(0.0, 200.0).description(""));
    command->add_option("--out", call_.out, "Gets the recipe")->type_name("RECIPE")->required();
    command->add_option("--objective", tune.objective, "What to make small; default: latency")
        ->type_name("latency|size|TARGET");
    command->add_option("--formats", tune.formats, "The only precisions that layers may take")
        ->type_name("P,P,...")
        ->delimiter(',')
        ->allow_extra_args(false);
    command->add_option("--pin", tune.pins, "A layer that keeps its precision from --recipe, --precision or the file")
        ->type_name("LAYER")
        ->allow_extra_args(false);
    command->add_option("--max-memory", tune.max_memory, "The most that activations may take at once, such as 512kB")
        ->transform(CLI::AsSizeValue(true).description(""))
        ->type_name("SIZE");
  }

  void add_compare() {
    CLI::App* command = add_command("compare", "Puts two recipes side by side, layer by layer", compare_command);
    command->add_option("RECIPE", call_.inputs, "Two recipe files or precisions")->expected(2)->required();
  }

  void add_profile() { add_profile_options(*add_command("profile", "Times every layer", profile_command)); }

  void add_kernels() {
    add_command("kernels", "Times every kernel that could run a layer", kernels_command)
        ->add_option("LAYER", call_.inputs, "Names of layers, as profile lists them")
        ->required();
  }

  void add_devices() {
    add_command("devices", "Lists the GPUs; with a model, times it on each and remembers the fastest", devices_command)
        ->get_option("MODEL")
        ->required(false);
  }

  void add_report() {
    CLI::App* command = add_command("report", "Writes a profile and a simulation to a file", report_command);
    command->add_option("--out", call_.reports, "Ends in .html, .pdf, .csv, .json or .trace.json; may be repeated")
        ->type_name("FILE")
        ->allow_extra_args(false)
        ->required();
    command->add_flag("--pictures", call_.profile.pictures, "Shows the picture of --source and its feature maps");
    add_profile_options(*command);
    add_target_option(*command);
  }

  void add_simulate() {
    CLI::App* command = add_command("simulate", "Estimates cycles on an accelerator", simulate_command);
    command->get_option("MODEL")->description("A model, as for other commands, or a SCALE-Sim topology (.csv)");
    add_target_option(*command);
    SimulationOptions& options = call_.simulation;
    const auto add_list = [&](const char* name, std::vector<std::string>& list, const char* form, const char* help) {
      return command->add_option(name, list, help)->type_name(form)->allow_extra_args(false);
    };
    add_list("--set", options.settings, "KEY=VALUE", "Changes the target, such as partitioning=off");
    add_list("--pin", options.pins, "LAYER=AxB", "Fixes a layer's partitions (rows x columns x reducing) or PE x SIMD");
    command->add_option("--save-target", options.save_target, "Saves the target, with every setting")
        ->type_name("FILE");
    command->add_flag("--stepped", options.stepped, "Also moves real values through the cores, cycle by cycle")
        ->excludes(
            add_list("--sweep", options.sweeps, "KEY=A,B,...", "Tries each value; several give every combination"));
  }

  void add_export() {
    CLI::App* command = add_command("export", "Writes the model at its precisions as ONNX or QONNX", export_command);
    command->add_option("--out", call_.out, "Ends in .onnx")->type_name("FILE")->required();
    command->add_flag_callback(
        "--qonnx", [this] { call_.dialect = OnnxDialect::Qonnx; }, "Writes QONNX even where standard ONNX would do");
  }

  void add_plugins() {
    CLI::App* command = add_plain_command("plugins", "Lists the plugins that loaded and why any did not, or checks one",
                                          plugins_command);
    add_plugin_file_option(*command);
    PluginCheck& options = call_.plugin_check;
    CLI::Option* check =
        command->add_option("--check", options.file, "Runs the conformance suite on a plugin")->type_name("FILE");
    command->add_option("--kind", options.kind, "Only this kind of case, or this new operation")
        ->type_name("NAME")
        ->needs(check);
    command->add_option("--seed", options.seed, "The first case of each kind; default: 0")
        ->type_name("N")
        ->check(CLI::Range(0, std::numeric_limits<int>::max()).description(""))
        ->needs(check);
    command->add_option("--cases", options.cases, "Cases of each kind; default: 12 to 800, by kind")
        ->type_name("N")
        ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""))
        ->needs(check);
  }

  void add_profile_options(CLI::App& command) {
    command.add_option("--runs", call_.profile.runs, "Timed runs; default: 100, or what fits into 3 s")
        ->type_name("N")
        ->check(CLI::Range(1, kMostProfileRuns).description(""));
    command.add_option("--source", call_.profile.source, "The picture to run on; default: a bundled sample")
        ->type_name("IMAGE");
    command.add_flag_callback(
        "--no-fusion", [this] { call_.profile.fuse_blocks = false; }, "Times each layer alone, not in fused blocks");
    command.add_flag_callback(
        "--no-error", [this] { call_.profile.measure_error = false; }, "Leaves out the comparison with fp32");
    command
        .add_option("--images", call_.profile.labelled_folder, "Scores accuracy on labelled pictures, as evaluate does")
        ->type_name("FOLDER");
    command.add_option("--baseline", call_.baseline, "An earlier JSON report to compare with")->type_name("FILE");
    for (const bool is_maximum : {true, false}) {
      const std::string help = is_maximum ? "Exits with 3 above this, such as median_ms=5 or slowdown=10"
                                          : "Exits with 3 below this, such as sqnr_db=20 or top1=75";
      add_text_option(
          command, is_maximum ? "--max" : "--min", "FIGURE=X", help,
          [this, is_maximum](const std::string& text) { call_.limits.push_back(parse_limit(text, is_maximum)); })
          ->take_all();
    }
  }

  void add_target_option(CLI::App& command) {
    command
        .add_option("--target", call_.target,
                    "core-array:N, systolic:RxC:os|ws|is, a preset such as fpga-zynq7020, or a .json or SCALE-Sim .cfg")
        ->type_name("NAME|FILE");
  }

  void print_wrong_call(const CLI::ParseError& error) const {
    const std::vector<CLI::App*> typed = app_.get_subcommands();
    if (!typed.empty()) {
      print_message(concatenate(error.what(), " (see layerscope-cli ", typed[0]->get_name(), " --help)"));
      return;
    }
    const std::vector<std::string> words = app_.remaining();
    const std::string names = CLI::detail::join(
        app_.get_subcommands({}), [](const CLI::App* command) { return command->get_name(); }, ", ");
    print_message(concatenate(words.empty() ? error.what() : "'" + words[0] + "' is no command", ". The commands are ",
                              names, " (see layerscope-cli --help)"));
  }

  CLI::App app_{"Runs, scores and profiles neural networks at 1 to 32 bits.", "layerscope-cli"};
  Call call_;
  Command chosen_ = nullptr;
};

}  // namespace
}  // namespace layerscope::cli

int main(int argc, char** argv) {
  try {
    return layerscope::cli::Grammar().run(argc, argv);
  } catch (const std::bad_alloc&) {
    layerscope::cli::print_message("There is not enough memory for this model at this input size");
  } catch (const std::exception& error) {
    layerscope::cli::print_message(error.what());
  }
  return layerscope::cli::kRefused;
}
