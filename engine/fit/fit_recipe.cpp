#include "engine/fit/fit_recipe.h"

#include "engine/execute/sample_keeper.h"
#include "engine/fit/error_feedback.h"
#include "engine/plan/lowered_product.h"
#include "engine/plan/planner.h"

namespace layerscope {
namespace {

/// Fitting to other pictures than the user's is not worth the wait, unless the weights are narrow.
bool gains_by_fitting(const Recipe& recipe, const Precision& precision) {
  const int widest = recipe.calibration && recipe.calibration->stand_in ? 6 : 8;
  return precision.weights.has_codes() && precision.weights.bits <= widest;
}

/// A layer whose weights can be fitted.
struct Fittable {
  int layer = 0;
  Product product;
  WeightGrid grid;
  bool is_fitted = false;
};

std::optional<Product> fittable_product(const Layer& layer) {
  if (const auto* dense = std::get_if<op::Dense>(&layer.operation)) {
    return Product{dense->weights.tensor.get(), dense->bias, 1, dense->activation};
  }
  const auto* convolution = std::get_if<op::Convolution>(&layer.operation);
  if (convolution == nullptr || convolution->transposed) return std::nullopt;
  return Product{convolution->weights.tensor.get(), convolution->bias, convolution->groups, convolution->activation};
}

std::vector<Fittable> fittable_layers(const Graph& graph, const Recipe& recipe) {
  const EdgeFormats edges = assign_formats(graph, recipe);
  std::vector<Fittable> found;
  for (int index = 0; index < std::ssize(graph.layers); ++index) {
    const Layer& layer = graph.layers[index];
    const std::optional<Product> product = fittable_product(layer);
    if (!product) continue;
    const LayerFormats& formats = edges.layers[index];
    const Precision& precision = formats.precision;
    const op::Weights& weights = *weights_of(layer.operation)[0];
    if (!gains_by_fitting(recipe, precision) || keeps_given_codes(weights, precision)) continue;

    const bool dense = std::holds_alternative<op::Dense>(layer.operation);
    const int summed_axis = dense ? static_cast<int>(graph.shape(layer.inputs[0]).size()) - 1 : 1;
    const Format& input = formats.inputs[0].format;
    const bool integer = is_integer_product({weights, {}, precision, input, product->groups, summed_axis});
    WeightGrid grid = grid_of(*weights.tensor, precision, integer ? input : Format());
    const bool is_fitted = formats.fitted && formats.fitted->grid == grid;
    found.push_back({index, *product, std::move(grid), is_fitted});
  }
  return found;
}

/// A sweep holds a few tensors of every sample at once.
Samples samples_that_fit_memory(const Graph& graph, const Samples& kept) {
  constexpr int64_t kMostBytes = int64_t{512} << 20;
  constexpr int64_t kBytesForEachValue = 6;
  int64_t largest = 1;
  for (const Value& value : graph.values) {
    if (!value.constant) largest = std::max(largest, element_count(value.shape));
  }
  return spread_choice(kept, std::max<int64_t>(1, kMostBytes / (kBytesForEachValue * largest)));
}

}  // namespace

bool asks_for_fitting(const Recipe& recipe) {
  if (recipe.rounding != Rounding::Fitted || !recipe.calibration || recipe.calibration->kept.empty()) return false;
  return std::ranges::any_of(recipe.layers, [&](const auto& layer) { return gains_by_fitting(recipe, layer.second); });
}

Recipe without_stale_weights(const Graph& graph, Recipe recipe) {
  if (recipe.fitted.empty()) return recipe;
  decltype(recipe.fitted) current;
  for (const Fittable& fittable : fittable_layers(graph, recipe)) {
    if (fittable.is_fitted) current.insert(recipe.fitted.extract(graph.layers[fittable.layer].name));
  }
  recipe.fitted = std::move(current);
  return recipe;
}

Recipe fit_recipe(const std::shared_ptr<const Model>& model, Recipe recipe, const FitOptions& options,
                  const Progress& progress) {
  const Graph& graph = model->graph;
  if (!asks_for_fitting(recipe)) return recipe;
  std::vector<Fittable> layers = fittable_layers(graph, recipe);
  layers.erase(layers.begin(), std::ranges::find(layers, false, &Fittable::is_fitted));
  if (options.each_layer_alone) std::erase_if(layers, [](const Fittable& layer) { return layer.is_fitted; });
  if (layers.empty()) return recipe;
  const Samples samples = samples_that_fit_memory(graph, recipe.calibration->kept);

  // The default kernels, whatever runs the result: float sums differ between kernels, and the codes must not.
  Planner planner(model, {.threads = 1});
  auto pins = std::exchange(recipe.kernels, {});
  Sweep exact(planner.plan({}, PlanPurpose::InspectTensors), samples, options.threads);
  std::optional<Sweep> rounded;
  if (!options.each_layer_alone)
    rounded.emplace(planner.plan(recipe, PlanPurpose::InspectTensors), samples, options.threads);

  for (size_t done = 0; done < layers.size(); ++done) {
    progress("Fitting weights", done, layers.size());
    const Fittable& next = layers[done];
    const Layer& layer = graph.layers[next.layer];
    const Tensor& weights = *next.product.weights;
    const int64_t wanted = patches_wanted(weights, next.product.groups, next.grid.bits);
    const auto patches_of = [&](Sweep& sweep) {
      sweep.advance_to(next.layer);
      return take_patches(graph, layer, sweep, samples.size(), wanted, options.threads);
    };
    std::optional<PackedWeights> packed =
        rounded ? fit_weights(next.product, next.grid, patches_of(*rounded), patches_of(exact), options.threads)
                : fit_weights(next.product, next.grid, patches_of(exact), std::nullopt, options.threads);
    recipe.fitted[layer.name] = std::make_shared<const FittedWeights>(
        FittedWeights{next.grid, packed ? std::move(*packed) : round_weights(weights, next.product.groups, next.grid)});
    if (rounded) rounded->replace_plan(planner.plan(recipe, PlanPurpose::InspectTensors));
  }
  recipe.kernels = std::move(pins);
  return recipe;
}

}  // namespace layerscope
