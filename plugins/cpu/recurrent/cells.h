#pragma once

#include <layerscope/plugin.h>

#include <cstdint>

/// What a step does after its products, for some units of one sequence.
namespace layerscope::cpu {

struct CellFunctions {
  ls_activation gate;
  ls_activation candidate;
  ls_activation output;
};

/// Each pointer is at the first of the units; in the two products, the next gate lies `gate_pitch` later.
struct CellUnits {
  const float* from_input;
  float* from_hidden;  ///< is overwritten
  int64_t gate_pitch;
  int64_t count;
  float* h;
  float* c;  ///< an LSTM's cell; for a GRU, the update gate
};

void advance_simple(const CellFunctions& functions, const CellUnits& units);
void advance_lstm(const CellFunctions& functions, const CellUnits& units);

/// Sets a GRU's update gate, and returns the reset gate, which lies in `from_hidden`.
float* open_gru_gates(const CellFunctions& functions, const CellUnits& units);
/// `reset` is null if it was applied before the product.
void advance_gru(const CellFunctions& functions, const CellUnits& units, const float* reset);

}  // namespace layerscope::cpu
