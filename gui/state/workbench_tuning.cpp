#include <QFileInfo>

#include "engine/load/load_model.h"
#include "engine/vision/preprocess.h"
#include "engine/workflow/recipe_file.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"

namespace layerscope::gui {
namespace {

constexpr const char* kChangeOfRanges = "ranges";

/// Without the ranges and the weights that were fitted with them.
Tuning without_ranges(Tuning tuning) {
  tuning.recipe.calibration.reset();
  tuning.recipe.fitted.clear();
  return tuning;
}

QString layers_text(const Graph& graph, const std::vector<int>& layers) {
  return layers.size() == 1 ? from_utf8(graph.layers[layers[0]].name) : counted(std::ssize(layers), "layer");
}

}  // namespace

bool Workbench::begin_change(const QString& change, Tuning tuning) {
  if (!snapshot().model || arrival_) return false;
  emit message_outdated();
  ++changes_begun_;
  history_.push(change, std::move(tuning));
  emit history_changed();
  return true;
}

void Workbench::settle_history(bool refused) {
  if (refused) arrival_.reset();
  if (!snapshot().plan) return;
  if (refused) engine_ = snapshot().engine;
  history_.settle({snapshot().plan->recipe, snapshot().model->preprocessing}, refused);
  emit history_changed();
}

void Workbench::apply_recipe(const QString& change, Recipe recipe) {
  const Tuning& current = history_.current();
  Tuning changed{recipe, current.preprocessing};
  if (!recipe.calibration) changed.recipe.calibration = current.recipe.calibration;
  if (changed == current) return;
  // The session may have found newer ranges than those that this recipe was copied with.
  if (recipe.calibration == current.recipe.calibration) recipe.calibration.reset();
  ranges_chosen_ |= recipe.calibration != nullptr;
  if (begin_change(change, std::move(changed))) session().set_recipe(std::move(recipe));
}

void Workbench::edit_precision(const std::vector<int>& layers, const std::function<void(Precision&)>& edit) {
  if (layers.empty() || !snapshot().model) return;
  const Graph& graph = snapshot().model->graph;
  Recipe recipe = history_.current().recipe;
  for (const int index : layers) {
    const Layer& layer = graph.layers[index];
    Precision precision = precision_of(graph, recipe, layer);
    const Precision before = precision;
    edit(precision);
    if (precision != before) recipe.layers[layer.name] = precision;
  }
  apply_recipe("precision of " + layers_text(graph, layers), std::move(recipe));
}

void Workbench::pin_kernel(const std::vector<int>& layers, const std::optional<KernelPin>& pin) {
  if (layers.empty() || !snapshot().model) return;
  const Graph& graph = snapshot().model->graph;
  Recipe recipe = history_.current().recipe;
  for (const int layer : layers) {
    recipe.kernels.erase(graph.layers[layer].name);
    if (pin) recipe.kernels[graph.layers[layer].name] = *pin;
  }
  apply_recipe("kernel of " + layers_text(graph, layers), std::move(recipe));
}

void Workbench::set_precision(const std::vector<int>& layers, const Precision& precision) {
  edit_precision(layers, [&](Precision& edited) { edited = precision; });
}

void Workbench::set_network_precision(const std::optional<Precision>& precision) {
  if (!snapshot().model) return;
  Recipe recipe = history_.current().recipe;
  recipe.layers = (precision ? uniform_recipe(snapshot().model->graph, *precision) : Recipe{}).layers;
  apply_recipe("precision of the network", std::move(recipe));
}

void Workbench::set_preprocessing(const Preprocessing& preprocessing) {
  if (preprocessing == history_.current().preprocessing) return;
  attempt([&] {
    validate(preprocessing);
    if (begin_change("preprocessing", without_ranges({history_.current().recipe, preprocessing}))) {
      session().set_preprocessing(preprocessing);
    }
  });
}

void Workbench::calibrate_on(const QString& path) {
  if (!begin_change(kChangeOfRanges, history_.current())) return;
  ranges_chosen_ = true;
  session().calibrate_on(path.toStdString());
}

void Workbench::calibrate_on_stream() {
  if (!begin_change(kChangeOfRanges, history_.current())) return;
  ranges_chosen_ = true;
  session().calibrate_on_stream();
}

void Workbench::undo() {
  if (arrival_ || history_.undoable().isEmpty()) return;
  if (history_.undoable() == kChangeOfRanges) session().cancel_calibration();
  history_.undo();
  restore_tuning();
}

void Workbench::redo() {
  if (arrival_ || history_.redoable().isEmpty()) return;
  history_.redo();
  restore_tuning();
}

void Workbench::restore_tuning() {
  emit message_outdated();
  session().set_recipe(history_.current().recipe, history_.current().preprocessing);
  emit history_changed();
}

void Workbench::open_labels(const QString& path) {
  attempt([&] {
    if (!snapshot().model) refuse("Open a model before its labels");
    const auto read = [path, model = snapshot().model](const Progress&) {
      auto labelled = std::make_shared<Model>(*model);
      replace_labels(*labelled, to_path(path));
      return labelled;
    };
    reading_labels_.start("Reading the labels", read, [this, path](const std::shared_ptr<Model>& labelled) {
      if (arrival_) return;
      model_options_.labels = to_path(path);
      session().take_labels_of(labelled);
    });
  });
}

void Workbench::open_recipe(const QString& path) {
  attempt([&] {
    if (!snapshot().model) refuse("Open a model before its recipe");
    reading_recipe_.start(
        "Reading the recipe",
        [path, model = snapshot().model](const Progress&) { return load_recipe(to_path(path), *model); },
        [this, path](const RecipeFile& file) {
          const Tuning tuning{file.recipe, file.preprocessing.value_or(history_.current().preprocessing)};
          saved_tuning_ = without_ranges(tuning);
          ranges_chosen_ = false;
          if (begin_change("recipe " + QFileInfo(path).fileName(), tuning)) restore_tuning();
        });
  });
}

void Workbench::save_recipe(const QString& path) {
  attempt([&] {
    check_recipe_path(model_options_, to_path(path));
    const auto write = [path, saved = settled_setup()](const Progress&) {
      layerscope::save_recipe(to_path(path), *saved.model, saved.recipe);
      return saved;
    };
    writing_recipe_.start("Saving the recipe", write, [this, path](const Setup& saved) {
      note_saved(saved);
      emit message(Tone::Good, "Saved the recipe as " + path);
    });
  });
}

/// Ranges that come by themselves are no work of the user's.
bool Workbench::has_unsaved_tuning() const {
  return saved_tuning_ != without_ranges(history_.current()) || (ranges_chosen_ && !history_.undoable().isEmpty());
}

void Workbench::note_saved(const std::optional<Setup>& saved) {
  if (saved && saved->model != snapshot().model) return;
  saved_tuning_ = saved ? std::optional(without_ranges({saved->recipe, saved->model->preprocessing})) : std::nullopt;
  ranges_chosen_ = false;
  emit history_changed();
}

}  // namespace layerscope::gui
