#include "engine/tune/diagnose.h"

#include "engine/execute/sample_keeper.h"
#include "engine/tune/faults.h"
#include "engine/tune/probes.h"

namespace layerscope {
namespace {

constexpr size_t kDiagnosedSamples = 12;
/// A fault is worth naming if plain quantisation would lose this many times what the recipe does, and enough to see.
constexpr double kAbsorbedRatio = 10;
constexpr double kVisibleNoise = 1e-3;

double decibels(double noise) { return Divergence{noise}.sqnr_db(); }

/// A place where the recipe rounds activations.
struct RoundedTensor {
  int layer = 0;  ///< that answers for it
  ValueId value = 0;
  Format format;
  ChannelErrors errors;
};

class Examination {
 public:
  Examination(const Setup& setup, const Samples& samples, int threads, const Progress& progress)
      : graph_(setup.model->graph),
        recipe_(setup.recipe),
        formats_(assign_formats(graph_, recipe_)),
        alone_(with_weights_fitted_alone(setup.model, recipe_, samples, threads, progress)),
        keys_(tensor_keys(graph_)),
        judge_(setup.model, samples, threads) {
    find_rounded_tensors();
    Executor exact(Planner(setup.model, {.threads = threads}).plan({}, PlanPurpose::InspectTensors));
    for (size_t index = 0; index < samples.size(); ++index) {
      progress("Examining tensors", index, samples.size());
      run_sample(exact, *samples[index]);
      for (RoundedTensor& tensor : tensors_) tensor.errors.add(exact.read(tensor.value).values);
    }
  }

  Judge& judge() { return judge_; }

  std::optional<LayerDiagnosis> examine(int layer) {
    LayerDiagnosis found{layer};
    const double weights = rounds_weights(layer) ? judge_.judge(weights_probe(graph_, alone_, layer)).noise : 0;
    double activations = 0;
    double worst = weights;
    const RoundedTensor* culprit = nullptr;
    for (const RoundedTensor& tensor : tensors_) {
      if (tensor.layer != layer) continue;
      const double noise = judge_.judge(tensor_probe(tensor.value, tensor.format)).noise;
      activations += noise;
      if (noise < worst) continue;
      worst = noise;
      culprit = &tensor;
    }
    if (culprit == nullptr && !rounds_weights(layer)) return std::nullopt;

    found.weights_sqnr_db = decibels(weights);
    found.activations_sqnr_db = decibels(activations);
    found.sqnr_db = decibels(weights + activations);
    if (worst > 0) culprit != nullptr ? blame_tensor(*culprit, found) : blame_weights(found);
    look_for_absorbed_faults(std::max(kAbsorbedRatio * (weights + activations), kVisibleNoise), found);
    return found;
  }

 private:
  void find_rounded_tensors() {
    const std::vector<int> axes = channel_axes(graph_);
    const auto add = [&](int layer, ValueId value, const Format& format) {
      if (format == Format() || format == graph_.values[value].given_format || keys_[value].empty()) return;
      tensors_.push_back({layer, value, format, ChannelErrors(format, graph_.shape(value), axes[value])});
    };
    for (int index = 0; index < std::ssize(graph_.layers); ++index) {
      const Layer& layer = graph_.layers[index];
      for (size_t slot = 0; slot < layer.inputs.size(); ++slot) {
        const Format& format = formats_.layers[index].inputs[slot].format;
        if (format != formats_.stored[layer.inputs[slot]]) add(index, layer.inputs[slot], format);
      }
      if (!passes_codes_on(graph_, formats_, index)) add(index, layer.outputs[0], formats_.stored[layer.outputs[0]]);
    }
  }

  bool rounds_weights(int layer) const {
    const std::vector<const op::Weights*> weights = weights_of(graph_.layers[layer].operation);
    const Precision& precision = formats_.layers[layer].precision;
    return !weights.empty() && precision.weights != NumberType() && !keeps_given_codes(*weights[0], precision);
  }

  const ChannelStatistics* statistics(ValueId value) const {
    if (!recipe_.calibration) return nullptr;
    const auto found = recipe_.calibration->tensors.find(keys_[value]);
    return found != recipe_.calibration->tensors.end() ? &found->second : nullptr;
  }

  void blame_weights(LayerDiagnosis& found) const {
    found.in_weights = true;
    found.explanation = explain_weights(*weights_of(graph_.layers[found.layer].operation)[0]->tensor,
                                        formats_.layers[found.layer].precision.weights);
    found.fix = widen_weights(graph_, recipe_, found.layer);
  }

  void blame_tensor(const RoundedTensor& tensor, LayerDiagnosis& found) const {
    found.explanation =
        tensor.errors.explain(tensor.format.has_codes() ? *statistics(tensor.value) : ChannelStatistics());
    if (found.explanation.cause == Cause::Clipping) found.fix = release_range(graph_, recipe_, tensor.value);
    if (!found.fix) found.fix = widen_tensor(graph_, recipe_, tensor.value, tensor.format);
  }

  void look_for_absorbed_faults(double least_noise, LayerDiagnosis& found) {
    const auto weigh = [&](const Recipe& plain, const Explanation& explanation, bool in_weights) {
      const double noise = judge_.judge(plain).noise;
      if (noise < least_noise) return;
      least_noise = noise;
      found.sqnr_db = decibels(noise);
      found.in_weights = in_weights;
      found.absorbed = true;
      found.explanation = explanation;
      found.fix.reset();
    };
    for (const RoundedTensor& tensor : tensors_) {
      if (tensor.layer != found.layer || !tensor.format.has_codes()) continue;
      const ChannelStatistics& seen = *statistics(tensor.value);
      if (const std::optional<Explanation> uneven = find_uneven_range(seen)) {
        weigh(tensor_probe(tensor.value, format_covering({seen_range(seen)}, tensor.format.bits)), *uneven, false);
      }
    }

    const Layer& layer = graph_.layers[found.layer];
    const Precision& precision = formats_.layers[found.layer].precision;
    const ChannelStatistics* input = statistics(layer.inputs[0]);
    if (!rounds_weights(found.layer) || input == nullptr || !precision.weights.has_codes() ||
        !precision.activations.has_codes() || std::max(precision.weights.bits, precision.activations.bits) > 8) {
      return;
    }
    const float input_scale = format_covering({seen_range(*input)}, precision.activations.bits).scale(0);
    if (auto overflow = find_overflowing_bias(layer, 8, input_scale)) {
      Recipe plain{.layers = {{layer.name, {NumberType::integer(8)}}}};
      plain.fitted[layer.name] = std::make_shared<const FittedWeights>(std::move(overflow->weights));
      weigh(plain, overflow->explanation, true);
    }
  }

  const Graph& graph_;
  const Recipe& recipe_;
  EdgeFormats formats_;
  Recipe alone_;
  std::vector<std::string> keys_;
  Judge judge_;
  std::vector<RoundedTensor> tensors_;
};

}  // namespace

Diagnosis diagnose(const Setup& setup, const Samples& samples, int threads, const Progress& progress) {
  if (is_as_in_file(setup))
    refuse("Every layer runs as the file has it, so there is no damage to explain. Lower a precision first");
  const Samples chosen = probing_samples(samples, kDiagnosedSamples);
  Examination examination(setup, chosen, threads, progress);
  Diagnosis diagnosis{.whole = examination.judge().judge(setup.recipe), .samples = chosen.size()};
  const auto layers = static_cast<int>(setup.model->graph.layers.size());
  std::map<int, Fault> faults;
  if (setup.recipe.calibration) faults = find_faults(setup.model->graph, *setup.recipe.calibration);
  for (int layer = 0; layer < layers; ++layer) {
    progress("Trying each layer alone", layer, layers);
    std::optional<LayerDiagnosis> found = examination.examine(layer);
    if (!found) continue;
    if (const auto fault = faults.find(layer); fault != faults.end()) {
      found->model_fault = true;
      found->in_weights = fault->second.in_weights;
      found->explanation = fault->second.explanation;
    }
    diagnosis.layers.push_back(std::move(*found));
  }
  std::ranges::stable_sort(diagnosis.layers, {},
                           [](const LayerDiagnosis& found) { return std::pair(!found.model_fault, found.sqnr_db); });
  return diagnosis;
}

}  // namespace layerscope
