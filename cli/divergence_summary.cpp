#include "cli/divergence_summary.h"

#include "engine/report/text.h"

namespace layerscope::cli {

Json sqnr_json(double sqnr_db) { return std::min(sqnr_db, 999.0); }

Json divergence_json(const Divergence& divergence) {
  return {{"sqnr_db", sqnr_json(divergence.sqnr_db())},
          {"agreement", divergence.agreement ? Json(*divergence.agreement) : Json()}};
}

std::string divergence_text(const Divergence& divergence) {
  return sqnr_text(divergence.sqnr_db()) +
         (divergence.agreement ? ", " + percent_text(*divergence.agreement / 100) + " agreement" : "");
}

}  // namespace layerscope::cli
