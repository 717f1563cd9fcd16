#include "engine/stepped/recurrent_values.h"

#include <layerscope/activations.h>
#include <layerscope/weights.h>

#include "engine/arrays/permute.h"
#include "engine/stepped/numbers.h"

namespace layerscope::stepped {
namespace {

/// One of a cell's two matrices, which have scales of their own.
class CellProduct {
 public:
  CellProduct(const ls_product& product, const Workload& work, const Machine& machine)
      : product_(product), work_(work), machine_(machine), operands_{.weights = unpacked(product.weights)} {
    work_.planes = 1;
    work_.inputs = product.weights.columns;
    work_.sequential = false;
  }

  /// From [batch][inputs] to [gate][batch][unit].
  std::vector<float> operator()(std::vector<float> factors, int64_t units) {
    const int64_t batch = work_.positions();
    operands_.inputs = permuted({{batch, work_.inputs}, std::move(factors)}, {1, 0}).values;
    const std::vector<double> sums = machine_(work_, operands_);
    Tensor results{{work_.outputs / units, units, batch}};
    for (int64_t index = 0; index < std::ssize(sums); ++index) {
      results.values.push_back(scaled(product_, index / batch, sums[index]));
    }
    return permuted(results, {0, 2, 1}).values;
  }

 private:
  const ls_product& product_;
  Workload work_;
  const Machine& machine_;
  Operands operands_;
};

/// States as the hidden product takes them.
std::vector<float> hidden_factors(const ls_recurrent& cell, std::vector<float> states) {
  const ls_format& format = cell.hidden_format;
  const bool as_codes = kit::has_codes(cell.hidden.weights);
  for (float& state : states) {
    state = as_codes ? static_cast<float>(kit::code_of(format, 0, state) - kit::zero_of(format, 0))
                     : rounded(format, 0, state);
  }
  return states;
}

}  // namespace

std::vector<float> recurrent_values(const Executor& executor, const Node& node, const Workload& work,
                                    const Machine& machine) {
  const ls_recurrent& cell = node.operation->layer.as.recurrent;
  const Tensor inputs = read_tensor(executor, node.inputs[0], kit::has_codes(cell.input.weights));
  std::vector<float> h = read_tensor(executor, node.inputs[1], false).values;
  std::vector<float> c = read_tensor(executor, node.inputs.back(), false).values;
  const int64_t units = cell.hidden.weights.columns;
  const int64_t size = std::ssize(h);
  const int64_t step_inputs = std::ssize(inputs.values) / work.planes;
  CellProduct of_input(cell.input, work, machine);
  CellProduct of_hidden(cell.hidden, work, machine);

  std::vector<float> states(work.planes * size);
  for (int64_t count = 0; count < work.planes; ++count) {
    const int64_t time = cell.backward != 0 ? work.planes - 1 - count : count;
    const auto first = inputs.values.begin() + time * step_inputs;
    const std::vector<float> x = of_input({first, first + step_inputs}, units);
    const std::vector<float> recalled = of_hidden(hidden_factors(cell, h), units);
    const auto gate = [&](const ls_activation& activation, int which, int64_t index) {
      return kit::activate(activation, x[which * size + index] + recalled[which * size + index]);
    };
    std::vector<float> after_reset = h;
    if (cell.cell == LS_CELL_GRU && cell.reset_after_product == 0) {
      for (int64_t index = 0; index < size; ++index) after_reset[index] *= gate(cell.gate, 1, index);
      after_reset = of_hidden(hidden_factors(cell, after_reset), units);
    }
    for (int64_t index = 0; index < size; ++index) {
      if (cell.cell == LS_CELL_SIMPLE) {
        h[index] = gate(cell.candidate, 0, index);
      } else if (cell.cell == LS_CELL_LSTM) {
        c[index] = gate(cell.gate, 1, index) * c[index] + gate(cell.gate, 0, index) * gate(cell.candidate, 2, index);
        h[index] = gate(cell.gate, 3, index) * kit::activate(cell.output, c[index]);
      } else {
        const int64_t place = 2 * size + index;
        const float reset =
            cell.reset_after_product != 0 ? gate(cell.gate, 1, index) * recalled[place] : after_reset[place];
        const float kept = gate(cell.gate, 0, index);
        h[index] = kept * h[index] + (1 - kept) * kit::activate(cell.candidate, x[place] + reset);
      }
    }
    std::ranges::copy(h, states.begin() + time * size);
  }
  return states;
}

}  // namespace layerscope::stepped
