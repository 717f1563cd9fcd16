#pragma once

#include <string>
#include <vector>

#include "engine/graph/progress.h"
#include "engine/runtime/plugin.h"

/// Holds plugins to the reference plugin's results and to the interface's rules, on seeded random problems.
namespace layerscope::conformance {

struct SuiteOptions {
  std::string kind;  ///< of case, or the name of a custom operation; empty takes all
  int first_seed = 0;
  int cases = 0;  ///< of each kind; 0 takes the kind's usual number
};

/// How one plugin did on one kind of case.
struct Tally {
  std::string kind;
  int offered = 0;
  int run = 0;  ///< those of which it took a layer; the reference runs the layers that it declines
  int failed = 0;
  int telling = 0;                    ///< offered cases whose results are neither mostly constant nor saturated
  std::vector<std::string> failures;  ///< the first few, each with the options that repeat it
};

struct Verdict {
  std::string plugin;  ///< its label
  std::vector<Tally> kinds;

  int total(int Tally::*count) const;
  /// A plugin that ran nothing has shown nothing.
  bool passed() const { return total(&Tally::failed) == 0 && total(&Tally::run) > 0; }
};

/// One verdict for each plugin. `cpu` and `reference` may decline nothing. A kernel that crashes ends the process with
/// status 1 and a message that names the case. Refuses an unknown kind.
std::vector<Verdict> check_plugins(const std::vector<Plugin>& plugins, const SuiteOptions& options = {},
                                   const Progress& progress = ignore_progress);

}  // namespace layerscope::conformance
