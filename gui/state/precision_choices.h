#pragma once

#include <QString>
#include <array>
#include <functional>
#include <vector>

#include "engine/plan/plan.h"

class QMenu;

namespace layerscope::gui {

struct PrecisionPreset {
  const char* name;  ///< as parse_precision reads it
  const char* meaning;
};

inline constexpr std::array<PrecisionPreset, 10> kPrecisionPresets{{
    {"fp32", "32-bit floating point"},
    {"bf16", "16-bit floating point with fp32's range"},
    {"fp16", "16-bit floating point"},
    {"fx16", "16-bit fixed point"},
    {"int16", "16-bit integers"},
    {"int8", "8-bit integers"},
    {"w4a8", "4-bit weights, 8-bit activations"},
    {"int4", "4-bit integers"},
    {"int2", "2-bit integers"},
    {"binary", "1 bit: XNOR and popcount"},
}};

void add_precision_presets(QMenu& menu, const std::function<void(const Precision&)>& choose);

/// What some layers of a plan are set to.
struct PrecisionSummary {
  std::vector<int> voters;  ///< those of the layers that have weights; all of them if none has
  Precision asked;          ///< the commonest among the voters
  Precision used;           ///< what that came to in the first such layer: fraction bits and shift are filled in
  bool mixed = false;
  bool emulated = false;
};

PrecisionSummary summarise_precision(const Plan& plan, const std::vector<int>& layers);
/// "int8", or "mostly int8", for a whole network.
QString precision_text(const Plan& plan);

}  // namespace layerscope::gui
