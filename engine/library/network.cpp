#include <algorithm>
#include <optional>

#include "engine/arrays/npy.h"
#include "engine/execute/calibrator.h"
#include "engine/graph/cost.h"
#include "engine/graph/error.h"
#include "engine/library/builder_state.h"
#include "engine/library/files.h"
#include "engine/library/single_layer.h"
#include "engine/runtime/plugin.h"
#include "engine/workflow/ranking.h"
#include "engine/workflow/samples.h"

namespace layerscope {
namespace {

/// Empty for constants. Where a file gives an input and a layer one name, the layer keeps it.
std::vector<std::string> value_names(const Graph& graph) {
  std::vector<std::string> names(graph.values.size());
  for (const Port& input : graph.inputs) {
    const bool taken = std::ranges::count(graph.layers, input.name, &Layer::name) > 0;
    names[input.value] = taken ? "input:" + input.name : input.name;
  }
  for (size_t index = 0; index < graph.states.size(); ++index) {
    names[graph.states[index].previous] = concatenate("state:", index);
  }
  for (const Layer& layer : graph.layers) {
    for (size_t index = 0; index < layer.outputs.size(); ++index) {
      names[layer.outputs[index]] = index == 0 ? layer.name : concatenate(layer.name, ':', index);
    }
  }
  return names;
}

size_t index_of_layer(const Graph& graph, const std::string& name) {
  const auto found = std::ranges::find(graph.layers, name, &Layer::name);
  if (found == graph.layers.end()) refuse("No layer is named \"", name, "\"; layers() lists them");
  return found - graph.layers.begin();
}

void require_one_for_each_input(const Graph& graph, std::span<const Tensor> inputs) {
  if (inputs.size() != graph.inputs.size()) {
    refuse(graph.inputs.size(), " input tensor(s) are needed, not ", inputs.size());
  }
  for (size_t index = 0; index < inputs.size(); ++index) {
    require_filled(inputs[index], "The tensor for '" + graph.inputs[index].name + '\'');
  }
}

std::vector<Tensor> run_on(Executor& executor, std::span<const Tensor> inputs) {
  const Graph& graph = executor.plan().model->graph;
  require_one_for_each_input(graph, inputs);
  for (size_t index = 0; index < inputs.size(); ++index) {
    const Port& port = graph.inputs[index];
    if (inputs[index].shape != graph.shape(port.value)) {
      refuse("Input '", port.name, "' takes ", to_string(graph.shape(port.value)), ", but its tensor is ",
             to_string(inputs[index].shape));
    }
    std::ranges::copy(inputs[index].values, executor.input(index).begin());
  }
  executor.run();
  std::vector<Tensor> outputs;
  for (const Port& port : graph.outputs) {
    const std::span<const float> values = executor.output(outputs.size());
    outputs.push_back({graph.shape(port.value), {values.begin(), values.end()}});
  }
  return outputs;
}

std::vector<PortInfo> port_infos(const Graph& graph, const std::vector<Port>& ports) {
  std::vector<PortInfo> infos;
  infos.reserve(ports.size());
  for (const Port& port : ports) infos.push_back({port.name, graph.shape(port.value)});
  return infos;
}

}  // namespace

struct Network::State {
  State(std::shared_ptr<const Model> opened, const Options& options)
      : model(std::move(opened)),
        engine{options.threads, options.plugin, options.isa},
        planner(std::make_unique<Planner>(model, engine)) {}

  const Graph& graph() const { return model->graph; }

  /// Ranges are measured with the default kernels, so that integer results are the same under every choice of them.
  Planner default_planner() const { return Planner(model, {.threads = engine.threads}); }

  void set_ranges(std::shared_ptr<const Calibration> calibration) {
    recipe.calibration = std::move(calibration);
    is_prepared = false;
  }

  void measure_ranges(const std::filesystem::path& samples) {
    Planner measuring = default_planner();
    set_ranges(library::ranges_from(samples, *model, measuring));
  }

  void complete_recipe() {
    if (!recipe.calibration && needs_calibration(graph(), recipe)) {
      if (!may_use_bundled_samples) {
        refuse("Integer precisions need activation ranges: call calibrate_on() or calibrate() with typical inputs");
      }
      measure_ranges({});
    }
    // Fitting anew keeps results independent of the precisions that were tried before.
    if (recipe.calibration && !recipe.calibration->kept.empty()) recipe.fitted.clear();
    recipe = library::with_fitted_weights(model, recipe, engine.threads);
  }

  Executor& prepared() {
    if (is_prepared) return *executor;
    complete_recipe();
    auto next = std::make_unique<Executor>(planner->plan(recipe));
    if (executor) next->take_state(*executor);
    executor = std::move(next);
    tracer.reset();
    single_layers.clear();
    is_prepared = true;
    return *executor;
  }

  std::shared_ptr<const Model> model;
  EngineOptions engine;
  std::unique_ptr<Planner> planner;
  Recipe recipe;
  bool may_use_bundled_samples = false;
  bool is_prepared = false;  ///< whether the executors are those of the recipe
  std::unique_ptr<Executor> executor;
  std::unique_ptr<Executor> tracer;
  std::map<size_t, std::unique_ptr<Executor>> single_layers;
};

Tensor v1::load_npy(const std::filesystem::path& file) { return read_npy(file); }

void v1::save_npy(const std::filesystem::path& file, const Tensor& tensor) {
  require_filled(tensor, "The tensor for " + file.string());
  write_npy(file, tensor);
}

void v1::load_plugin(const std::filesystem::path& file) { add_plugin_file(file); }

Network::Network(const std::string& model, const Options& options)
    : state_(std::make_unique<State>(library::open_named_model(model, options), options)) {
  state_->may_use_bundled_samples = picture_input(*state_->model).has_value();
}

Network::Network(const Builder& builder, const Options& options)
    : state_(std::make_unique<State>(std::make_shared<const Model>(builder.state_->model()), options)) {
  state_->recipe = builder.state_->recipe;
}

Network::~Network() = default;
Network::Network(Network&&) noexcept = default;
Network& Network::operator=(Network&&) noexcept = default;

void Network::set_precision(const std::string& precision) {
  state_->recipe.layers = uniform_recipe(state_->graph(), parse_precision(precision)).layers;
  state_->is_prepared = false;
}

void Network::set_precision(const std::string& layer, const std::string& precision) {
  index_of_layer(state_->graph(), layer);
  state_->recipe.layers.insert_or_assign(layer, parse_precision(precision));
  state_->is_prepared = false;
}

void Network::load_recipe(const std::filesystem::path& file) {
  const std::shared_ptr<const Model> before = state_->model;
  Recipe opened = library::open_recipe(file, state_->model);
  if (state_->model != before) {
    state_->planner = std::make_unique<Planner>(state_->model, state_->engine);
  } else if (!opened.calibration) {
    opened.calibration = state_->recipe.calibration;
  }
  state_->recipe = std::move(opened);
  state_->is_prepared = false;
}

void Network::save_recipe(const std::filesystem::path& file) {
  prepare();
  library::write_recipe(file, *state_->model, state_->recipe);
}

void Network::calibrate(const std::filesystem::path& samples) {
  if (samples.empty()) refuse("The path of the calibration samples is empty");
  state_->measure_ranges(samples);
}

void Network::calibrate_on(const std::vector<Tensor>& inputs) {
  require_one_for_each_input(state_->graph(), inputs);
  const int64_t runs = run_count(state_->graph(), inputs);
  Planner measuring = state_->default_planner();
  Calibrator calibrator(measuring);
  for (int64_t run = 0; run < runs; ++run) {
    for (size_t index = 0; index < inputs.size(); ++index) copy_run(inputs[index], run, calibrator.input(index));
    calibrator.observe();
  }
  state_->set_ranges(calibrator.finish("the given inputs"));
}

void Network::prepare() { state_->prepared(); }

std::vector<Prediction> Network::classify(const std::filesystem::path& picture, int count) {
  return classify(load_picture(picture), count);
}

std::vector<Prediction> Network::classify(const Picture& picture, int count) {
  const Model& model = *state_->model;
  require_picture_input(model);
  require_class_count(model);
  Executor& executor = state_->prepared();
  library::write_picture_input(picture, model, executor.input());
  executor.reset_state();
  executor.run();
  std::vector<Prediction> best;
  for (ClassScore& entry : top_classes(model, executor.output(), count)) {
    best.push_back({entry.index, std::move(entry.label), entry.score});
  }
  return best;
}

Tensor Network::preprocess(const Picture& picture) const {
  require_picture_input(*state_->model);
  const Shape& shape = state_->graph().shape(state_->graph().inputs[0].value);
  Tensor input{shape, std::vector<float>(element_count(shape))};
  library::write_picture_input(picture, *state_->model, input.values);
  return input;
}

std::vector<Tensor> Network::run(const std::vector<Tensor>& inputs) { return run_on(state_->prepared(), inputs); }

Tensor Network::run(const Tensor& input) { return std::move(run_on(state_->prepared(), {&input, 1}).front()); }

std::map<std::string, Tensor> Network::trace(const std::vector<Tensor>& inputs) {
  Executor& executor = state_->prepared();
  std::unique_ptr<Executor>& tracer = state_->tracer;
  if (!tracer) tracer = std::make_unique<Executor>(state_->planner->plan(state_->recipe, PlanPurpose::InspectTensors));
  tracer->take_state(executor);
  run_on(*tracer, inputs);
  executor.take_state(*tracer);

  std::map<std::string, Tensor> tensors;
  const std::vector<std::string> names = value_names(state_->graph());
  for (ValueId value = 0; value < std::ssize(names); ++value) {
    if (!names[value].empty()) tensors[names[value]] = tracer->read(value);
  }
  return tensors;
}

std::vector<Tensor> Network::run_layer(const std::string& layer, const std::vector<Tensor>& inputs) {
  const size_t index = index_of_layer(state_->graph(), layer);
  prepare();
  std::unique_ptr<Executor>& executor = state_->single_layers[index];
  if (!executor) {
    executor = std::make_unique<Executor>(library::plan_single_layer(*state_->model, state_->recipe, index,
                                                                     value_names(state_->graph()), state_->engine));
  }
  return run_on(*executor, inputs);
}

void Network::reset_state() {
  if (state_->executor) state_->executor->reset_state();
}

std::vector<PortInfo> Network::inputs() const { return port_infos(state_->graph(), state_->graph().inputs); }

std::vector<PortInfo> Network::outputs() const { return port_infos(state_->graph(), state_->graph().outputs); }

std::vector<LayerInfo> Network::layers() const {
  const Graph& graph = state_->graph();
  const std::vector<std::string> names = value_names(graph);
  std::vector<LayerInfo> infos;
  for (const Layer& layer : graph.layers) {
    LayerInfo& info = infos.emplace_back(LayerInfo{.name = layer.name,
                                                   .kind = layer.kind,
                                                   .shape = graph.shape(layer.outputs[0]),
                                                   .precision = to_string(precision_of(graph, state_->recipe, layer)),
                                                   .macs = cost_of(graph, layer).macs});
    for (const ValueId input : layer.inputs) {
      if (!graph.values[input].constant) info.inputs.push_back(names[input]);
    }
  }
  return infos;
}

std::vector<StepInfo> Network::steps() {
  const Executor& executor = state_->prepared();
  std::vector<StepInfo> infos;
  for (const Step& step : executor.plan().steps) {
    infos.push_back({step.name, step.kernel, step.precision, executor.step_ms()[infos.size()]});
  }
  return infos;
}

std::vector<std::string> Network::notes() const {
  std::vector<std::string> notes = state_->model->notes;
  if (const auto& calibration = state_->recipe.calibration; calibration && calibration->stand_in) {
    notes.push_back("Activation ranges come from " + calibration->source + "; calibrate() takes your own pictures.");
  }
  return notes;
}

}  // namespace layerscope
