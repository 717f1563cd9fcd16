#include "recurrent/cells.h"

#include "base/vector_math.h"

namespace layerscope::cpu {
namespace {

/// Writes the activation of both products' sum for one gate, by default over the hidden product.
float* open_gate(const ls_activation& activation, const CellUnits& units, int gate, float* to = nullptr) {
  const float* x = units.from_input + gate * units.gate_pitch;
  float* sums = units.from_hidden + gate * units.gate_pitch;
  generate(sums, units.count, [=](int64_t index) { return load(x + index) + load(sums + index); });
  activate(activation, sums, to != nullptr ? to : sums, units.count);
  return sums;
}

}  // namespace

void advance_simple(const CellFunctions& functions, const CellUnits& units) {
  open_gate(functions.candidate, units, 0, units.h);
}

void advance_lstm(const CellFunctions& functions, const CellUnits& units) {
  const float* input = open_gate(functions.gate, units, 0);
  const float* forget = open_gate(functions.gate, units, 1);
  float* proposed = open_gate(functions.candidate, units, 2);
  const float* output = open_gate(functions.gate, units, 3);
  float* c = units.c;
  generate(c, units.count, [=](int64_t index) {
    return load(forget + index) * load(c + index) + load(input + index) * load(proposed + index);
  });
  activate(functions.output, c, proposed, units.count);
  generate(units.h, units.count, [=](int64_t index) { return load(output + index) * load(proposed + index); });
}

float* open_gru_gates(const CellFunctions& functions, const CellUnits& units) {
  open_gate(functions.gate, units, 0, units.c);
  return open_gate(functions.gate, units, 1);
}

void advance_gru(const CellFunctions& functions, const CellUnits& units, const float* reset) {
  float* recalled = units.from_hidden + 2 * units.gate_pitch;
  if (reset != nullptr) {
    generate(recalled, units.count, [=](int64_t index) { return load(reset + index) * load(recalled + index); });
  }
  const float* proposed = open_gate(functions.candidate, units, 2);
  generate(units.h, units.count, [proposed, h = units.h, update = units.c](int64_t index) {
    const Floats kept = load(update + index);
    return kept * load(h + index) + (splat(1.0F) - kept) * load(proposed + index);
  });
}

}  // namespace layerscope::cpu
