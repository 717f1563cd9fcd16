#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "cli/table.h"
#include "engine/workflow/setup.h"

/// What every command says about the model, its precisions and where its ranges came from.
namespace layerscope::cli {

using Json = nlohmann::ordered_json;

/// A fact table, to which the command adds its own rows.
Table setup_facts(const Setup& setup);

/// The same for a command that reads pictures, with how they are preprocessed.
Table picture_facts(const Setup& setup);

/// The setup's keys followed by `results`, as text.
std::string json_with_setup(const Setup& setup, const Json& results);

}  // namespace layerscope::cli
