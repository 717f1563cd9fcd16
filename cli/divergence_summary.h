#pragma once

#include "cli/setup_summary.h"
#include "engine/tune/judge.h"

namespace layerscope::cli {

/// JSON has no infinity, so an exact result is 999 dB; it still sorts last.
Json sqnr_json(double sqnr_db);

/// The keys `sqnr_db` and `agreement`.
Json divergence_json(const Divergence& divergence);

/// "24.1 dB, 96.9% agreement".
std::string divergence_text(const Divergence& divergence);

}  // namespace layerscope::cli
