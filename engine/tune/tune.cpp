#include "engine/tune/tune.h"

#include <array>
#include <cmath>

#include "engine/execute/calibrator.h"
#include "engine/fit/fit_recipe.h"
#include "engine/report/text.h"
#include "engine/tune/search_space.h"
#include "engine/workflow/ranking.h"

namespace layerscope {
namespace {

/// The front has points at these multiples of the budget's noise, or of the noise of 40 dB if that is more.
constexpr std::array kFrontNoises{1.0 / 256, 1.0 / 16, 0.25, 0.5, 2.0, 4.0, 16.0};
constexpr double kQuietestFront = 1e-4;
constexpr int kAttempts = 3;
/// If none of those has met the budget, further ones aim ever lower.
constexpr int kMostAttempts = 8;
/// An attempt aims this far below the budget, so that it seldom misses.
constexpr double kAim = 0.9;
constexpr double kGainWorthAnAttempt = 0.015;
/// Two timings that differ by less may be the same.
constexpr double kLeastTimeSaving = 0.06;

void check_options(const Model& model, size_t samples, const TuneOptions& options) {
  if (!options.max_drop && !options.min_sqnr_db)
    refuse("Tuning needs a budget: points of top-1 to drop, or an output SQNR");
  if (options.max_drop && class_count(model) == 0) {
    refuse(model.name, " is no classifier, so it has no top-1 to drop. Give the budget as an output SQNR (--min-sqnr)");
  }
  if (samples < kFewestTuningSamples) {
    refuse("Tuning fits on some samples and confirms on others, so it needs at least ", kFewestTuningSamples, ", not ",
           samples);
  }
}

/// Every third sample is held out.
std::pair<Samples, Samples> split(const Samples& samples) {
  std::pair<Samples, Samples> parts;
  for (size_t index = 0; index < samples.size(); ++index)
    (index % 3 == 2 ? parts.second : parts.first).push_back(samples[index]);
  return parts;
}

/// Names every layer that a search may change, at int8, and those that are pinned.
Recipe base_recipe(const Setup& setup, const Samples& fitting, const SampleSet& all, int threads,
                   const Progress& progress) {
  const Graph& graph = setup.model->graph;
  Recipe base = setup.recipe;
  base.fitted.clear();
  base.layers = uniform_recipe(graph, parse_precision("int8")).layers;
  for (const std::string& name : base.pinned) {
    base.layers.erase(name);
    if (setup.recipe.layers.contains(name)) base.layers[name] = setup.recipe.layers.at(name);
  }
  Planner planner(setup.model, {.threads = threads});
  Calibrator calibrator(planner);
  for (size_t index = 0; index < fitting.size(); ++index) {
    progress("Calibrating", index, fitting.size());
    calibrator.observe(fitting[index]);
  }
  base.calibration = calibrator.finish(concatenate(all.source, " (", fitting.size(), " samples used)"), all.stand_in);
  return base;
}

class Search {
 public:
  Search(const Setup& base, const Samples& held_out, const TuneOptions& options, const EngineOptions& engine,
         const Progress& progress)
      : base_(base),
        options_(options),
        threads_(engine.threads),
        progress_(progress),
        planner_(base.model, engine),
        space_(base.model->graph, base.recipe,
               options.precisions.empty() ? usual_precisions(options.objective) : options.precisions,
               options.most_activation_bytes),
        judge_(base.model, held_out, threads_) {
    if (judge_.is_classifier()) drop_ = judge_.drop_estimate(fitting());
  }

  TuneResult run() {
    const std::vector<RecipeCost> uniform = costs(space_.uniform_recipes(), PlanPurpose::TimeEachLayer);
    const Sensitivity sensitivity(base_, threads_, progress_);
    const bool timed = options_.objective.kind == Objective::Kind::Latency;
    const TradeOffs trade_offs = space_.trade_offs(uniform, sensitivity, timed ? kLeastTimeSaving : 0);
    pinned_noise_ = space_.pinned_noise(sensitivity);

    confirm_mixes(trade_offs);
    std::vector<double> noises(kFrontNoises.begin(), kFrontNoises.end());
    for (double& noise : noises) noise *= std::max(budget_, kQuietestFront) / correction_;
    for (const Mix& mix : trade_offs.front(noises)) {
      if (std::ranges::find(tried_, mix.choices, &Mix::choices) != tried_.end()) continue;
      add_point(space_.recipe_of(mix), {(mix.noise + pinned_noise_) * correction_}, false);
    }
    return finish();
  }

 private:
  const Samples& fitting() const { return base_.recipe.calibration->kept; }

  std::vector<RecipeCost> costs(const std::vector<Recipe>& recipes, PlanPurpose purpose) {
    return costs_of(recipes, options_.objective, planner_, purpose, *fitting()[0], progress_);
  }

  double noise_budget() const {
    double budget = options_.min_sqnr_db ? std::pow(10, -*options_.min_sqnr_db / 10) : 1;
    if (!options_.max_drop) return budget;
    while (budget > 0 && (*drop_)(budget) > *options_.max_drop) budget = budget > 1e-12 ? budget * 0.98 : 0;
    return *options_.max_drop > 0 ? budget : 0;
  }

  void add_point(Recipe recipe, Divergence divergence, bool confirmed) {
    points_.push_back({.recipe = std::move(recipe),
                       .confirmed = confirmed,
                       .divergence = divergence,
                       .drop = drop_ ? std::optional((*drop_)(divergence.noise)) : std::nullopt});
  }

  Divergence confirm(const Recipe& recipe) {
    Recipe fitted = fit_recipe(base_.model, recipe, {threads_}, progress_);
    const Divergence divergence = judge_.judge(fitted);
    add_point(std::move(fitted), divergence, true);
    return divergence;
  }

  bool fits_memory(int64_t bytes) const {
    return options_.most_activation_bytes == 0 || bytes <= options_.most_activation_bytes;
  }

  /// Fits the mix that is predicted to use up the budget, measures it, and corrects the prediction by what it found.
  void confirm_mixes(const TradeOffs& trade_offs) {
    budget_ = noise_budget();
    std::optional<double> best_cost;
    double ceiling = INFINITY;  // the least predicted noise that has missed the budget
    for (int attempt = 0; attempt < (best_cost ? kAttempts : kMostAttempts); ++attempt) {
      const double aim =
          attempt + 1 == kMostAttempts ? 0 : std::pow(kAim, 1 + std::max(0, 4 * (attempt - kAttempts + 1)));
      const Mix mix = trade_offs.cheapest_within(std::min(aim * budget_ / correction_ - pinned_noise_, kAim * ceiling));
      if (best_cost && mix.cost > *best_cost * (1 - kGainWorthAnAttempt)) return;
      if (std::ranges::find(tried_, mix.choices, &Mix::choices) != tried_.end()) continue;
      tried_.push_back(mix);

      const Divergence divergence = confirm(space_.recipe_of(mix));
      const double predicted = mix.noise + pinned_noise_;
      if (predicted > 0 && divergence.noise > 0) correction_ = divergence.noise / predicted;
      if (divergence.noise <= budget_) {
        best_cost = mix.cost;
      } else {
        ceiling = mix.noise;
      }
    }
  }

  /// A mix may lose to its conversions what it gains in its layers.
  void try_plain_int8(const RecipeCost& cost) {
    const bool allowed =
        options_.precisions.empty() || std::ranges::count(options_.precisions, parse_precision("int8")) > 0;
    const bool timed = options_.objective.kind == Objective::Kind::Latency;
    const double cost_to_beat = cost.total * (timed ? 1 - kLeastTimeSaving / 2 : 1);
    const auto beats_it = [&](const FrontPoint& point) {
      return point.confirmed && point.divergence.noise <= budget_ && point.cost <= cost_to_beat;
    };
    if (!allowed || std::ranges::any_of(points_, beats_it)) return;
    const auto is_plain = [&](const FrontPoint& point) {
      return point.confirmed && point.recipe.layers == base_.recipe.layers;
    };
    if (std::ranges::none_of(points_, is_plain)) {
      confirm(base_.recipe);
      points_.back().cost = cost.total;
      points_.back().activation_bytes = cost.activation_bytes;
    }
    const double noise = std::ranges::find_if(points_, is_plain)->divergence.noise;
    if (noise > budget_ || !fits_memory(cost.activation_bytes)) return;
    // What is as fast as plain int8 but for the luck of a timing must not win.
    std::erase_if(points_, [&](const FrontPoint& point) {
      return !is_plain(point) && point.cost > cost_to_beat && point.cost <= cost.total;
    });
  }

  TuneResult finish() {
    std::vector<Recipe> recipes{Recipe(), base_.recipe};
    for (const FrontPoint& point : points_) recipes.push_back(point.recipe);
    const std::vector<RecipeCost> measured = costs(recipes, PlanPurpose::Speed);
    for (size_t index = 0; index < points_.size(); ++index) {
      points_[index].cost = measured[index + 2].total;
      points_[index].activation_bytes = measured[index + 2].activation_bytes;
    }
    try_plain_int8(measured[1]);
    const int64_t least_memory = std::ranges::min(points_, {}, &FrontPoint::activation_bytes).activation_bytes;
    std::erase_if(points_, [&](const FrontPoint& point) {
      return std::isinf(point.cost) || !fits_memory(point.activation_bytes);
    });
    if (points_.empty()) {
      if (fits_memory(least_memory)) refuse("No recipe fits the target");
      refuse("No recipe keeps its activations within ", bytes_text(options_.most_activation_bytes), "; the least is ",
             bytes_text(least_memory));
    }

    std::ranges::stable_sort(points_, {}, &FrontPoint::cost);
    TuneResult result{.file_cost = measured[0].total,
                      .int8_cost = measured[1].total,
                      .fitted_samples = fitting().size(),
                      .held_out_samples = judge_.sample_count()};
    double least_noise = INFINITY;
    for (FrontPoint& point : points_) {
      if (point.divergence.noise >= least_noise && !point.confirmed) continue;
      least_noise = std::min(least_noise, point.divergence.noise);
      result.front.push_back(std::move(point));
    }
    const auto chosen = std::ranges::find_if(
        result.front, [&](const FrontPoint& point) { return point.confirmed && point.divergence.noise <= budget_; });
    if (chosen == result.front.end()) {
      refuse("No recipe within the limits meets the budget: it takes an output SQNR of ",
             sqnr_text(Divergence{budget_}.sqnr_db()), ", and the best has ",
             sqnr_text(Divergence{least_noise}.sqnr_db()), ". Allow wider precisions or more memory, or unpin layers");
    }
    result.chosen = chosen - result.front.begin();
    return result;
  }

  const Setup& base_;
  const TuneOptions& options_;
  int threads_;
  const Progress& progress_;
  Planner planner_;
  SearchSpace space_;
  Judge judge_;
  std::optional<Judge::DropEstimate> drop_;
  double budget_ = 0;
  double pinned_noise_ = 0;
  double correction_ = 1;  ///< measured noise over predicted
  std::vector<Mix> tried_;
  std::vector<FrontPoint> points_;
};

}  // namespace

TuneResult tune(const Setup& setup, const SampleSet& samples, const TuneOptions& options, const EngineOptions& engine,
                const Progress& progress) {
  check_options(*setup.model, samples.samples.size(), options);
  const auto [fitting, held_out] = split(samples.samples);
  const Setup base{setup.model, base_recipe(setup, fitting, samples, engine.threads, progress)};
  return Search(base, held_out, options, engine, progress).run();
}

}  // namespace layerscope
