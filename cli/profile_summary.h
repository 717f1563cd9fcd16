#pragma once

#include "cli/commands.h"
#include "cli/table.h"

/// What `profile` and `report` share.
namespace layerscope::cli {

/// Reads the baseline before anything slow, then times the model and scores it if the call names pictures.
std::pair<Setup, Report> measure(const Call& call, const ProfileOptions& options, const Progress& progress);

Table profile_facts(const Setup& setup, const Report& report);

/// `table`, or the report as JSON, with the report's notes and the limits that it misses.
Output profile_output(const Call& call, const Report& report, const std::string& table);

}  // namespace layerscope::cli
