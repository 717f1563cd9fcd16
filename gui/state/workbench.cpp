#include "gui/state/workbench.h"

#include <variant>

#include "engine/load/catalog.h"
#include "engine/vision/sampling.h"
#include "gui/state/free_memory.h"
#include "gui/style/text.h"

namespace layerscope::gui {
namespace {

/// The first layer with weights has the maps that look most like the picture.
std::vector<int> first_selection(const Graph& graph) {
  if (graph.layers.empty()) return {};
  const auto weighted =
      std::ranges::find_if(graph.layers, [](const Layer& layer) { return !weights_of(layer.operation).empty(); });
  return {weighted == graph.layers.end() ? 0 : static_cast<int>(weighted - graph.layers.begin())};
}

bool needs_download(const std::string& model) {
  return std::ranges::any_of(model_catalog(),
                             [&](const CatalogEntry& entry) { return entry.name == model && entry.needs_download; });
}

}  // namespace

Workbench::Workbench(EngineOptions engine) : engine_(std::move(engine)) {
  // Connected before any pane is, so that panes never see a selection or a simulation of the previous model.
  connect(this, &SnapshotFeed::model_changed, this, &Workbench::greet_model);
  connect(this, &SnapshotFeed::settled, this, &Workbench::settle_history);
  connect(this, &SnapshotFeed::refused, this, [this](const QString& cause) {
    emit message(Tone::Error, cause);
    keep_source_playing();
  });
  connect(&jobs_, &JobBoard::failed, this, [this](const QString& cause) { emit message(Tone::Error, cause); });
  return_free_memory_after_changes(*this);
}

/// Qt would delete children only after the job board, which their jobs use.
Workbench::~Workbench() { qDeleteAll(QObjectList(children())); }

void Workbench::attempt(const std::function<void()>& action) {
  emit message_outdated();
  try {
    action();
  } catch (const std::exception& error) {
    emit message(Tone::Error, cause_of(error));
  }
}

void Workbench::open_model(ModelOptions options, std::function<void()> then) {
  if (snapshot().model) emit message_outdated();
  first_download_.cancel();
  options.engine = engine_;
  loading_.start(
      "Opening " + from_utf8(options.model),
      [options](const Progress& progress) { return open_setup(options, progress); },
      [this, options, then = std::move(then), changes = changes_begun_](const Setup& setup) {
        if (changes == changes_begun_ || !has_unsaved_tuning()) return take_model(setup, options, then);
        emit message(Tone::Warning, from_utf8(options.model) +
                                        " is ready, but you changed the tuning in the meantime. "
                                        "Open it again to go on with it.");
      });
}

void Workbench::take_model(const Setup& setup, ModelOptions options, std::function<void()> then) {
  arrival_ = {setup.model, std::move(options), std::move(then)};
  session().set_model(setup.model, setup.recipe, engine_);
}

void Workbench::open_first_model(const ModelOptions& preferred, const ModelOptions& offline) {
  if (!needs_download(preferred.model)) return open_model(preferred);
  open_model(offline, [this, preferred] { download_first_model(preferred); });
}

/// Being offline is no error here, since users asked for no model.
void Workbench::download_first_model(const ModelOptions& options) {
  const auto download = [options](const Progress& progress) -> std::variant<Setup, QString> {
    try {
      return open_setup(options, progress);
    } catch (const Error& error) {
      return cause_of(error);
    }
  };
  first_download_.start("Downloading " + from_utf8(options.model), download, [this, options](const auto& result) {
    if (const auto* cause = std::get_if<QString>(&result)) {
      emit message(Tone::Good, QString("Showing “%1”. %2").arg(from_utf8(model_options_.model), *cause));
    } else if (history_.undoable().isEmpty()) {
      take_model(std::get<Setup>(result), options, {});
    } else {
      emit message(Tone::Good, from_utf8(options.model) + " is downloaded, and ready in the Model menu");
    }
  });
}

void Workbench::greet_model() {
  simulation_.reset();
  scores_.reset();
  selection_ = first_selection(snapshot().model->graph);
  history_.restart({snapshot().plan->recipe, snapshot().model->preprocessing});
  // These two signal, so nothing of the previous model may be left by now.
  jobs_.cancel_jobs_of_model();
  note_saved(setup());
  session().select_layer(shown_layer());
  keep_source_playing();

  std::function<void()> then;
  if (arrival_ && arrival_->model == snapshot().plan->model) {
    model_options_ = std::move(arrival_->options);
    then = std::move(arrival_->then);
    arrival_.reset();
  }
  // These wait until every pane has seen the model.
  const auto follow_up = [this, then] {
    emit selection_changed();
    if (then) then();
  };
  QMetaObject::invokeMethod(this, follow_up, Qt::QueuedConnection);
}

void Workbench::set_engine(const EngineOptions& engine) {
  attempt([&] {
    if (!snapshot().model) refuse("Open a model first");
    const Planner refuses_unknown_plugins_early(snapshot().model, engine);
    engine_ = engine;
    session().set_engine(engine);
  });
}

void Workbench::open_source(const QString& location) {
  samples_asked_for_.clear();
  emit source_chosen();
  attempt([&] { session().set_source(location.toStdString()); });
}

void Workbench::keep_source_playing() {
  const auto newest = session().snapshot();
  const bool has_own_source = newest->opened_source.value_or(SourceKind::Samples) != SourceKind::Samples;
  if (!newest->model || has_own_source) return;
  if (!newest->opening_source.empty() && samples_asked_for_.empty()) return;
  // Samples that are themselves refused would otherwise be asked for without end.
  const std::string samples = bundled_samples_for(*newest->model);
  if (std::exchange(samples_asked_for_, samples) != samples) session().set_source(samples);
}

Setup Workbench::setup() const { return {snapshot().model, snapshot().plan ? snapshot().plan->recipe : Recipe{}}; }

Setup Workbench::settled_setup() const {
  if (!snapshot().model || snapshot().planning) refuse("The last change has not shown yet. Try again once it has");
  if (ranges_chosen_ && !snapshot().calibrating.name.empty()) {
    refuse("New ranges are being measured. Try again once they have come, or cancel that");
  }
  return setup();
}

void Workbench::select(std::vector<int> layers) {
  if (layers == selection_) return;
  selection_ = std::move(layers);
  session().select_layer(shown_layer());
  emit selection_changed();
}

void Workbench::set_target(const QString& target) {
  if (std::exchange(target_, target) != target) emit target_changed();
}

bool Workbench::has_unsaved_work() const {
  return has_unsaved_tuning() || (is_edited_target(target_) && target_ != saved_target_);
}

void Workbench::note_saved_target(const QString& target) {
  saved_target_ = target;
  emit history_changed();
}

void Workbench::set_simulation(std::shared_ptr<const Simulation> simulation) {
  simulation_ = std::move(simulation);
  emit simulation_changed();
}

const Workbench::Scores* Workbench::scores() const {
  const bool hold = scores_ && scores_->model.lock() == snapshot().model && scores_->recipe == snapshot().plan->recipe;
  return hold ? &*scores_ : nullptr;
}

void Workbench::set_baseline(std::optional<Baseline> baseline) {
  baseline_ = std::move(baseline);
  emit baseline_changed();
}

}  // namespace layerscope::gui
