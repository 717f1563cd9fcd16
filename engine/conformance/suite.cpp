#include "engine/conformance/suite.h"

#include <algorithm>
#include <limits>

#include "engine/conformance/cases.h"
#include "engine/conformance/compare.h"
#include "engine/conformance/crash_notice.h"
#include "engine/conformance/custom_cases.h"
#include "engine/conformance/harness.h"
#include "engine/graph/error.h"
#include "engine/runtime/device.h"

namespace layerscope::conformance {
namespace {

constexpr int kMostFailuresKept = 8;
constexpr int kCustomCases = 200;

class Suite {
 public:
  Suite(const std::vector<Plugin>& plugins, const SuiteOptions& options) : plugins_(plugins), options_(options) {
    for (Plugin& plugin : plugins_) {
      if (plugin.has_devices() && plugin.device() < 0) plugin = devices_of(plugin)[0].plugin;
      verdicts_.push_back({plugin.label()});
    }
  }

  std::vector<Verdict> run(const Progress& progress) && {
    const std::vector<CaseKind> kinds = all_cases();
    for (size_t index = 0; index < kinds.size(); ++index) {
      progress("Checking", index, kinds.size());
      if (is_wanted(kinds[index].name)) run_kind(kinds[index]);
    }
    for (size_t index = 0; index < plugins_.size(); ++index) {
      for (const ls_definition& definition : plugins_[index].definitions()) {
        if (is_wanted(definition.name)) run_custom(plugins_[index], definition, verdicts_[index]);
      }
    }
    if (std::ranges::all_of(verdicts_, [](const Verdict& verdict) { return verdict.kinds.empty(); })) {
      refuse("There is no kind of case \"", options_.kind, "\"; there are ", other_kinds_);
    }
    return std::move(verdicts_);
  }

 private:
  bool is_wanted(const std::string& kind) {
    if (options_.kind.empty() || options_.kind == kind) return true;
    other_kinds_ += (other_kinds_.empty() ? "" : ", ") + kind;
    return false;
  }

  int end_seed(int usual_count) const {
    const int64_t end = int64_t{options_.first_seed} + (options_.cases > 0 ? options_.cases : usual_count);
    return static_cast<int>(std::min<int64_t>(end, std::numeric_limits<int>::max()));
  }

  static std::string case_name(const std::string& kind, int seed) {
    return concatenate("--kind ", kind, " --seed ", seed, " --cases 1");
  }

  void run_kind(const CaseKind& kind) {
    for (Verdict& verdict : verdicts_) verdict.kinds.push_back({kind.name});
    for (int seed = options_.first_seed; seed < end_seed(kind.count); ++seed) {
      notice_.set("The reference plugin crashed in " + case_name(kind.name, seed));
      Generator generator(seed);
      kind.generate(generator);
      for (size_t index = 0; index < plugins_.size(); ++index) {
        run_case(plugins_[index], generator.problem, seed, verdicts_[index].kinds.back());
      }
    }
  }

  void run_custom(const Plugin& plugin, const ls_definition& definition, Verdict& verdict) {
    Tally& tally = verdict.kinds.emplace_back(Tally{definition.name});
    for (int seed = options_.first_seed; seed < end_seed(kCustomCases); ++seed) {
      notice_.set(plugin.label() + " crashed in " + case_name(tally.kind, seed));
      Generator generator(seed);
      try {
        generate_custom(generator, plugin, definition);
      } catch (const Error& error) {
        ++tally.offered;
        ++tally.run;
        fail(tally, case_name(tally.kind, seed) + ": " + error.what());
        continue;
      }
      run_case(plugin, generator.problem, seed, tally);
    }
  }

  void run_case(const Plugin& plugin, Problem& problem, int seed, Tally& tally) {
    const std::string name = case_name(tally.kind, seed) + " (" + describe(problem) + ')';
    const ls_layer& last = problem.layers.back();
    ++tally.offered;
    tally.telling += is_telling(problem, last.outputs[0]) ? 1 : 0;
    notice_.set(plugin.label() + " crashed in " + name);
    const bool must_accept = plugin.name() == "cpu" || plugin.name() == "reference" || last.operation == LS_CUSTOM;
    try {
      const Outcome outcome = run_layers(plugin, problem, seed + 1, 0, must_accept ? nullptr : &reference_plugin());
      if (outcome.layers_taken == 0) return;
      for (int index = 0; index < last.output_count; ++index) {
        const std::string found = disagreement(problem, last.outputs[index], outcome.elements[last.outputs[index]]);
        if (!found.empty()) refuse(outcome.kernels, ": output ", index, ": ", found);
      }
    } catch (const Error& error) {
      fail(tally, name + ": " + error.what());
    }
    ++tally.run;
  }

  static void fail(Tally& tally, std::string failure) {
    if (++tally.failed <= kMostFailuresKept) tally.failures.push_back(std::move(failure));
  }

  std::vector<Plugin> plugins_;
  const SuiteOptions& options_;
  std::vector<Verdict> verdicts_;
  std::string other_kinds_;
  CrashNotice notice_;
};

}  // namespace

std::vector<CaseKind> all_cases() {
  std::vector<CaseKind> kinds;
  for (const auto& group : {window_cases(), matrix_cases(), arithmetic_cases(), movement_cases()}) {
    kinds.insert(kinds.end(), group.begin(), group.end());
  }
  return kinds;
}

int Verdict::total(int Tally::*count) const {
  int sum = 0;
  for (const Tally& tally : kinds) sum += tally.*count;
  return sum;
}

std::vector<Verdict> check_plugins(const std::vector<Plugin>& plugins, const SuiteOptions& options,
                                   const Progress& progress) {
  return Suite(plugins, options).run(progress);
}

}  // namespace layerscope::conformance
