#include "engine/workflow/profile.h"

#include <algorithm>
#include <functional>
#include <limits>

#include "engine/execute/difference.h"
#include "engine/simulate/simulate.h"
#include "engine/workflow/evaluate.h"
#include "engine/workflow/layer_error.h"
#include "engine/workflow/ranking.h"
#include "engine/workflow/report_pictures.h"
#include "engine/workflow/sample_input.h"
#include "engine/workflow/samples.h"

namespace layerscope {
namespace {

/// At least `fewest` runs and at most `most`; between the two, as many as start within `milliseconds`.
struct RunBudget {
  int fewest = 0;
  int most = 0;
  double milliseconds = 0;

  bool allows(int runs, double spent_ms) const { return runs < fewest || (runs < most && spent_ms < milliseconds); }
};

constexpr RunBudget kWarmUp{.fewest = 2, .most = 50, .milliseconds = 200};
constexpr RunBudget kDefaultRuns{.fewest = 5, .most = 100, .milliseconds = 3000};

struct TimedRuns {
  Timings timings;
  std::vector<WorkSpan> fastest;
};

/// Each timed run is `repeats` runs of the executor.
TimedRuns time_runs(Executor& executor, int64_t repeats, const RunBudget& budget, const Progress& progress) {
  TimingLog log(budget.most);
  std::vector<double> step_ms(executor.plan().steps.size());
  double spent_ms = 0;
  double fastest_ms = std::numeric_limits<double>::infinity();
  std::vector<WorkSpan> fastest;
  for (int run = 0; budget.allows(run, spent_ms); ++run) {
    progress("Profiling", run, budget.most);
    std::ranges::fill(step_ms, 0);
    double run_ms = 0;
    for (int64_t repeat = 0; repeat < repeats; ++repeat) {
      executor.run();
      std::ranges::transform(step_ms, executor.step_ms(), step_ms.begin(), std::plus());
      run_ms += executor.run_ms();
    }
    log.record(step_ms, run_ms);
    spent_ms += run_ms;
    if (run_ms < fastest_ms) fastest = executor.work_spans();
    fastest_ms = std::min(fastest_ms, run_ms);
  }
  return {log.timings(), std::move(fastest)};
}

struct ErrorAgainstFile {
  std::vector<double> layers_db;
  std::optional<double> output_db;
};

ErrorAgainstFile measure_error(Planner& planner, const Setup& setup, Executor& fed) {
  Executor exact(planner.plan({}, PlanPurpose::InspectTensors));
  Executor approximate(planner.plan(setup.recipe, PlanPurpose::InspectTensors));
  for (Executor* executor : {&exact, &approximate}) {
    for (size_t index = 0; index < setup.model->graph.inputs.size(); ++index) {
      std::ranges::copy(fed.input(index), executor->input(index).begin());
    }
    executor->run();
  }
  return {layer_sqnr_db(exact, approximate), sqnr_db(exact.output(), approximate.output())};
}

void count_repeats(Report& report, int64_t repeats, int64_t own_batch) {
  for (std::vector<Row>* rows : {&report.layers, &report.steps}) {
    for (Row& row : *rows) row.macs *= repeats;
  }
  report.notes.push_back(concatenate("The model's batch is fixed at ", own_batch, ", so times and MACs are those of ",
                                     repeats, " runs in a row",
                                     report.simulation ? "; the simulation covers one" : ""));
}

}  // namespace

void add_accuracy(Report& report, const Evaluation& scores, const std::string& folder) {
  report.accuracy = {folder,
                     scores.images,
                     scores.top1,
                     scores.top5,
                     scores.agreement,
                     scores.baseline_top1,
                     static_cast<int>(scores.unreadable.size())};
  if (!scores.unreadable.empty()) {
    report.notes.push_back(concatenate("Unreadable files left out of the accuracy: ", scores.unreadable.size()));
  }
}

Report profile(const Setup& setup, const EngineOptions& engine, const ProfileOptions& options,
               const Progress& progress) {
  const Model& model = *setup.model;
  Planner planner(setup.model, engine);
  Executor executor(planner.plan(setup.recipe, options.fuse_blocks ? PlanPurpose::Speed : PlanPurpose::TimeEachLayer));
  const SampleInput input = feed_sample(model, options.source, executor);

  const int64_t own_batch = batch_size(model);
  const int64_t repeats = model.free_batch ? 1 : (options.batch + own_batch - 1) / own_batch;
  const RunBudget budget = options.runs > 0 ? RunBudget{options.runs, options.runs} : kDefaultRuns;
  const Timings warm_up = time_runs(executor, 1, kWarmUp, ignore_progress).timings;
  const auto [timings, fastest] = time_runs(executor, repeats, budget, progress);

  const bool has_error = options.measure_error && !is_as_in_file(setup);
  const ErrorAgainstFile error = has_error ? measure_error(planner, setup, executor) : ErrorAgainstFile{};

  Report report = make_report(executor.plan(), timings, error.layers_db);
  report.method = concatenate(timings.total.runs, timings.total.runs == 1 ? " run after " : " runs after ",
                              warm_up.total.runs, " warm-up runs");
  report.source = input.source;
  report.one_run = fastest;
  report.output_sqnr_db = error.output_db;
  for (const ClassScore& entry : top_classes(model, executor.output())) {
    report.top.push_back({entry.index, entry.label, entry.score});
  }
  if (options.target) report.simulation = simulate(executor.plan(), *options.target);
  if (options.pictures && input.frame) report.pictures = report_pictures(setup, engine, *input.frame);
  if (!options.labelled_folder.empty()) {
    add_accuracy(report, evaluate(setup, engine, options.labelled_folder, progress), options.labelled_folder);
  }
  if (repeats > 1) count_repeats(report, repeats, own_batch);
  return report;
}

}  // namespace layerscope
