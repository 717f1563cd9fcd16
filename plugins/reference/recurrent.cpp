#include <layerscope/activations.h>

#include "kernels.h"
#include "product.h"

namespace layerscope::reference {
namespace {

class Recurrent : public LayerKernel {
 public:
  Recurrent(const ls_problem& problem, const ls_recurrent& layer)
      : LayerKernel(problem, "recurrent"),
        cell_(layer.cell),
        from_input_(layer.input),
        from_hidden_(layer.hidden),
        hidden_format_(layer.hidden_format),
        gate_(layer.gate),
        candidate_(layer.candidate),
        output_(layer.output),
        backward_(layer.backward != 0),
        reset_after_product_(layer.reset_after_product != 0),
        steps_(input().size(0)),
        units_(from_hidden_.channels()) {
    // Each sequence of the batch keeps a row of units for every step, then h, then c.
    request_precomputation(input().size(1), (steps_ + 2) * units_);
    thread_scratch_bytes = (from_input_.channels() + 2 * units_) * int64_t{sizeof(float)};
    emulated = from_input_.is_widened() || from_hidden_.is_widened();
    resident_bytes = from_input_.resident_bytes() + from_hidden_.resident_bytes();
  }

 private:
  /// The states, and the factors of the products of one step.
  struct Step {
    float* h;
    float* c;
    float* x_factors;
    float* h_factors;
    float* reset_h_factors;
  };

  float result(const ls_buffers& buffers, int output, const Index& index) const override {
    if (output == 0) return precomputed(buffers, index[1])[index[0] * units_ + index[2]];
    return precomputed(buffers, index[0])[(steps_ + output - 1) * units_ + index[1]];
  }

  void precompute(const ls_buffers& buffers, int64_t sequence, float* rows) const override {
    auto* factors = static_cast<float*>(buffers.thread_scratch);
    const Step step{rows + steps_ * units_, rows + (steps_ + 1) * units_, factors + 2 * units_, factors,
                    factors + units_};
    for (int64_t unit = 0; unit < units_; ++unit) {
      step.h[unit] = input(1).value(buffers, {sequence, unit});
      if (cell_ == LS_CELL_LSTM) step.c[unit] = input(2).value(buffers, {sequence, unit});
    }
    for (int64_t count = 0; count < steps_; ++count) {
      const int64_t time = backward_ ? steps_ - 1 - count : count;
      for (int64_t column = 0; column < from_input_.channels(); ++column) {
        step.x_factors[column] = from_input_.factor(buffers, input(), {time, sequence, column});
      }
      advance(step);
      std::copy_n(step.h, units_, rows + time * units_);
    }
  }

  void advance(const Step& step) const {
    for (int64_t unit = 0; unit < units_; ++unit) step.h_factors[unit] = hidden_factor(step.h[unit]);
    if (cell_ == LS_CELL_GRU && !reset_after_product_) {
      for (int64_t unit = 0; unit < units_; ++unit) {
        step.reset_h_factors[unit] = hidden_factor(gate(gate_, step, 1, unit) * step.h[unit]);
      }
    }
    for (int64_t unit = 0; unit < units_; ++unit) {
      if (cell_ == LS_CELL_SIMPLE) step.h[unit] = gate(candidate_, step, 0, unit);
      if (cell_ == LS_CELL_LSTM) advance_lstm(step, unit);
      if (cell_ == LS_CELL_GRU) advance_gru(step, unit);
    }
  }

  void advance_lstm(const Step& step, int64_t unit) const {
    step.c[unit] =
        gate(gate_, step, 1, unit) * step.c[unit] + gate(gate_, step, 0, unit) * gate(candidate_, step, 2, unit);
    step.h[unit] = gate(gate_, step, 3, unit) * kit::activate(output_, step.c[unit]);
  }

  void advance_gru(const Step& step, int64_t unit) const {
    const int64_t row = 2 * units_ + unit;
    const float recalled = reset_after_product_ ? gate(gate_, step, 1, unit) * from_hidden_.apply(row, step.h_factors)
                                                : from_hidden_.apply(row, step.reset_h_factors);
    const float proposed = kit::activate(candidate_, from_input_.apply(row, step.x_factors) + recalled);
    const float kept = gate(gate_, step, 0, unit);
    step.h[unit] = kept * step.h[unit] + (1 - kept) * proposed;
  }

  float gate(const ls_activation& activation, const Step& step, int which, int64_t unit) const {
    const int64_t row = which * units_ + unit;
    return kit::activate(activation, from_input_.apply(row, step.x_factors) + from_hidden_.apply(row, step.h_factors));
  }

  /// A state as the hidden product takes it, after rounding to the hidden format.
  float hidden_factor(float state) const {
    const ls_format format = hidden_format_.view();
    if (format.element == LS_F32) return state;
    if (format.element == LS_BF16) return kit::bf16_to_float(kit::float_to_bf16(state));
    if (format.element == LS_F16) return kit::f16_to_float(kit::float_to_f16(state));
    const int32_t code = kit::code_of(format, 0, state);
    return from_hidden_.is_integer() ? static_cast<float>(code - kit::zero_of(format, 0))
                                     : kit::value_of(format, 0, code);
  }

  ls_cell cell_;
  Product from_input_;
  Product from_hidden_;
  OwnedFormat hidden_format_;
  ls_activation gate_;
  ls_activation candidate_;
  ls_activation output_;
  bool backward_;
  bool reset_after_product_;
  int64_t steps_;
  int64_t units_;
};

}  // namespace

KernelPointer make_recurrent(const ls_problem& problem) {
  return std::make_unique<Recurrent>(problem, problem.layers[0].as.recurrent);
}

}  // namespace layerscope::reference
