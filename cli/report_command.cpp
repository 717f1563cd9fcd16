#include "cli/profile_summary.h"
#include "engine/platform/output_path.h"
#include "engine/simulate/target_file.h"

namespace layerscope::cli {

Output report_command(const Call& call, const Progress& progress) {
  bool shows_pictures = false;
  for (const std::string& path : call.reports) {
    shows_pictures = check_report_path(path).shows_pictures || shows_pictures;
    // Descriptions, recipes and targets end in .json or .csv, as reports do. A job that missed a limit would pass on
    // its second try if it had replaced its baseline.
    const ModelOptions& model = call.model;
    refuse_to_replace(path, {model.model, model.recipe, model.save_recipe, model.labels, model.preprocess_like,
                             call.target, call.limits.empty() ? "" : call.baseline});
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
