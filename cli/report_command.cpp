#include "cli/profile_summary.h"
#include "engine/simulate/target_file.h"

namespace layerscope::cli {
namespace {

/// Descriptions, recipes and targets end in .json or .csv, as reports do.
void refuse_to_replace_an_input(const Call& call, const std::filesystem::path& report) {
  for (const std::filesystem::path& input :
       std::initializer_list<std::filesystem::path>{call.model.model, call.model.recipe, call.model.save_recipe,
                                                    call.model.labels, call.model.preprocess_like, call.target}) {
    std::error_code missing;
    if (input == report || std::filesystem::equivalent(input, report, missing)) {
      refuse("The report would replace ", input.string(), ", which this call uses. Give --out another name");
    }
  }
}

}  // namespace

Output report_command(const Call& call, const Progress& progress) {
  bool shows_pictures = false;
  for (const std::string& path : call.reports) {
    shows_pictures = check_report_path(path).shows_pictures || shows_pictures;
    refuse_to_replace_an_input(call, path);
  }
  ProfileOptions options = call.profile;
  options.target = open_target(call.target);
  options.pictures = shows_pictures && (options.pictures || options.source.empty());
  const auto [setup, report] = measure(call, options, progress);

  Table facts = profile_facts(setup, report);
  for (const std::string& path : call.reports) {
    write_report(report, path);
    facts.add({"Report", path});
  }
  return profile_output(call, report, facts.text());
}

}  // namespace layerscope::cli
