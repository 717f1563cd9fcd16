#include "engine/workflow/run_arrays.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/execute/executor.h"
#include "engine/workflow/samples.h"

namespace layerscope {
namespace {

std::string list_inputs(const Graph& graph) {
  std::string list;
  for (const Port& port : graph.inputs) {
    list += concatenate(list.empty() ? "" : ", ", "'", port.name, "' (", to_string(graph.shape(port.value)), ")");
  }
  return "The model takes " + (list.empty() ? "no input" : list);
}

std::vector<Tensor> in_port_order(const Graph& graph, std::vector<NamedArray> arrays) {
  std::stable_partition(arrays.begin(), arrays.end(), [](const NamedArray& array) { return !array.name.empty(); });
  std::vector<Tensor> ordered(graph.inputs.size());
  std::vector<bool> filled(graph.inputs.size());
  const auto first_unfilled = [&] { return std::find(filled.begin(), filled.end(), false) - filled.begin(); };

  for (NamedArray& array : arrays) {
    const size_t index = array.name.empty()
                             ? first_unfilled()
                             : std::ranges::find(graph.inputs, array.name, &Port::name) - graph.inputs.begin();
    if (index == ordered.size()) {
      refuse(array.name.empty() ? "There are too many arrays" : "There is no input '" + array.name + "'", ". ",
             list_inputs(graph));
    }
    if (filled[index]) refuse("Input '", array.name, "' is given twice");
    ordered[index] = std::move(array.tensor);
    filled[index] = true;
  }
  if (const size_t missing = first_unfilled(); missing < ordered.size()) {
    refuse("No array is given for input '", graph.inputs[missing].name, "'. ", list_inputs(graph));
  }
  return ordered;
}

/// Some free dimensions have no size that works by default, so a refused model gets a second try with the arrays'.
std::shared_ptr<const Model> open_for(ModelOptions options, const std::vector<NamedArray>& arrays,
                                      const Progress& progress) {
  try {
    return open_model(options, progress);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    bool has_more_to_go_on = false;
    for (const NamedArray& array : arrays) {
      if (!array.name.empty())
        has_more_to_go_on |= options.binding.shapes.emplace(array.name, array.tensor.shape).second;
    }
    if (!has_more_to_go_on || !std::filesystem::is_regular_file(options.model)) throw;
    return open_model(options, progress);
  }
}

/// The model with its inputs bound to the arrays' shapes, whole or one sample of each; null if it cannot take them.
std::shared_ptr<const Model> rebound(const std::shared_ptr<const Model>& model, ModelOptions options,
                                     const std::vector<Tensor>& inputs, bool one_sample) {
  bool changed = false;
  for (size_t index = 0; index < inputs.size(); ++index) {
    const Port& port = model->graph.inputs[index];
    Shape shape = inputs[index].shape;
    if (one_sample && !shape.empty()) shape[0] = 1;
    // A shape that the user bound stays.
    const auto [bound, is_new] = options.binding.shapes.emplace(port.name, shape);
    changed |= is_new && bound->second != model->graph.shape(port.value);
  }
  try {
    return changed ? open_model(options) : model;
  } catch (const Error&) {
    return nullptr;
  }
}

/// Several runs join along the batch axis, or along a new one where the output has none.
Shape joined_shape(Shape shape, int64_t batch, int64_t runs) {
  if (runs == 1) return shape;
  if (!shape.empty() && shape[0] == batch) {
    shape[0] *= runs;
  } else {
    shape.insert(shape.begin(), runs);
  }
  return shape;
}

std::vector<std::string> notes_on(const Setup& setup, const std::vector<Tensor>& inputs) {
  std::vector<std::string> notes = setup.model->notes;
  const auto is_finite = [](const Tensor& input) {
    return std::ranges::all_of(input.values, [](float value) { return std::isfinite(value); });
  };
  if (!std::ranges::all_of(inputs, is_finite))
    notes.emplace_back("An input holds NaN or infinity, which integer layers turn into finite numbers.");
  // Ranges from a recipe file keep no samples.
  const Calibration* calibration = setup.recipe.calibration.get();
  if (calibration != nullptr && calibration->source == kGivenInputs && !calibration->kept.empty()) {
    notes.emplace_back(
        "Ranges and weights were fitted to these very inputs, so the outputs are closer to fp32 than those of other "
        "inputs would be. To measure the error, give other samples with --calibration.");
  }
  return notes;
}

}  // namespace

ArrayResults run_arrays(const ModelOptions& options, std::vector<NamedArray> inputs, ArrayRows rows,
                        const Progress& progress) {
  std::shared_ptr<const Model> model = open_for(options, inputs, progress);
  const std::vector<Tensor> tensors = in_port_order(model->graph, std::move(inputs));
  for (const bool one_sample : {rows == ArrayRows::Frames, true}) {
    if (auto bound = rebound(model, options, tensors, one_sample)) {
      model = std::move(bound);
      break;
    }
  }
  const int64_t runs = run_count(model->graph, tensors);

  ArrayResults results{set_up(model, options, progress, tensors), {}};
  results.notes = notes_on(results.setup, tensors);
  for (const Port& port : model->graph.outputs) {
    Tensor tensor{joined_shape(model->graph.shape(port.value), batch_size(*model), runs), {}};
    tensor.values.reserve(element_count(tensor.shape));
    results.outputs.push_back({port.name, std::move(tensor), port.type});
  }

  Executor executor(Planner(results.setup.model, options.engine).plan(results.setup.recipe));
  for (int64_t run = 0; run < runs; ++run) {
    progress("Running", run, runs);
    for (size_t index = 0; index < tensors.size(); ++index) copy_run(tensors[index], run, executor.input(index));
    if (rows == ArrayRows::Samples) executor.reset_state();
    executor.run();
    for (size_t index = 0; index < results.outputs.size(); ++index) {
      std::vector<float>& values = results.outputs[index].tensor.values;
      values.insert(values.end(), executor.output(index).begin(), executor.output(index).end());
    }
  }
  return results;
}

}  // namespace layerscope
