#pragma once

#include <optional>
#include <vector>

#include "engine/workflow/evaluate.h"
#include "engine/workflow/setup.h"
#include "gui/state/baseline.h"
#include "gui/state/history.h"
#include "gui/state/job.h"
#include "gui/state/snapshot_feed.h"
#include "gui/style/tone.h"

namespace layerscope::gui {

/// Whether the text holds a target's settings, and not a name or a path.
inline bool is_edited_target(const QString& target) { return target.startsWith('{'); }

/// What the panes share, and all that users can do. Nothing here throws: refusals come as message().
class Workbench : public SnapshotFeed {
  Q_OBJECT

 public:
  explicit Workbench(EngineOptions engine = {});
  ~Workbench() override;
  Workbench(const Workbench&) = delete;
  Workbench& operator=(const Workbench&) = delete;

  // The model and the source.

  /// `then` runs once the model shows. Until then, and if it is refused, the old one goes on.
  void open_model(ModelOptions options, std::function<void()> then = {});
  void open_model(const QString& name_or_path) { open_model({.model = name_or_path.toStdString()}); }
  /// Opens `preferred` if that takes no download; else `offline` runs until it has come.
  void open_first_model(const ModelOptions& preferred, const ModelOptions& offline);
  /// From being loaded until it shows. Changes of the recipe are ignored then.
  bool is_switching_model() const { return arrival_.has_value(); }
  void open_labels(const QString& path);
  /// What the running model was opened with.
  const ModelOptions& model_options() const { return model_options_; }
  const EngineOptions& engine() const { return engine_; }
  void set_engine(const EngineOptions& engine);
  /// Without a source, the bundled samples that suit the model play.
  void open_source(const QString& location);

  // The recipe. Every change can be undone; `change` names it in the Edit menu.

  /// The model, with its edited preprocessing, and the recipe that run now: what a job should copy. The model is null
  /// until one opens.
  Setup setup() const;
  /// The same for saving: it refuses while a change is under way.
  Setup settled_setup() const;
  /// The newest choices, which may not show yet.
  const History& history() const { return history_; }
  /// A recipe without ranges keeps the current ones.
  void apply_recipe(const QString& change, Recipe recipe);
  void edit_precision(const std::vector<int>& layers, const std::function<void(Precision&)>& edit);
  void set_precision(const std::vector<int>& layers, const Precision& precision);
  /// Nothing puts every layer back as its file has it.
  void set_network_precision(const std::optional<Precision>& precision);
  /// Nothing leaves the choice to the engine.
  void pin_kernel(const std::vector<int>& layers, const std::optional<KernelPin>& pin);
  void set_preprocessing(const Preprocessing& preprocessing);
  /// From a folder, a video or a picture; from the bundled samples if `path` is empty.
  void calibrate_on(const QString& path);
  void calibrate_on_stream();
  void undo();
  void redo();

  void open_recipe(const QString& path);
  void save_recipe(const QString& path);
  bool has_unsaved_tuning() const;
  /// Tells what a file now holds; nothing if no file holds any tuning of this model.
  void note_saved(const std::optional<Setup>& saved);

  // The selection: layers of the model. Views of a single layer show the first.

  const std::vector<int>& selection() const { return selection_; }
  int shown_layer() const { return selection_.empty() ? -1 : selection_.front(); }
  void select(std::vector<int> layers);

  // The accelerator. Its panes simulate, and publish the result here for tables and reports.

  /// As `--target` takes it; empty for the default.
  const QString& target() const { return target_; }
  void set_target(const QString& target);
  /// Tuning, or an edited target. A target outlasts a change of model.
  bool has_unsaved_work() const;
  /// Tells which target a workspace now holds.
  void note_saved_target(const QString& target);
  /// Of the snapshot's model, or null.
  const std::shared_ptr<const Simulation>& simulation() const { return simulation_; }
  void set_simulation(std::shared_ptr<const Simulation> simulation);

  /// What a labelled folder gave, for reports.
  struct Scores {
    Recipe recipe;
    std::weak_ptr<const Model> model;
    QString folder;
    Evaluation evaluation;
  };
  /// Null unless they are of the model and the recipe that run.
  const Scores* scores() const;
  void set_scores(Scores scores) { scores_ = std::move(scores); }

  const std::optional<Baseline>& baseline() const { return baseline_; }
  void set_baseline(std::optional<Baseline> baseline);

  JobBoard& jobs() { return jobs_; }
  /// Runs what users asked for, and turns a refusal into a message.
  void attempt(const std::function<void()>& action);

 signals:
  void history_changed();
  /// Whether or not it then opens.
  void source_chosen();
  void selection_changed();
  void target_changed();
  void simulation_changed();
  void baseline_changed();
  /// Tone::Good passes through the status bar; other tones stay in the message bar.
  void message(layerscope::gui::Tone tone, const QString& text);
  /// Users went on to something else, so the last message is stale.
  void message_outdated();

 private:
  /// A model that the session has been given, but does not show yet.
  struct Arrival {
    std::shared_ptr<const Model> model;
    ModelOptions options;
    std::function<void()> then;
  };

  void take_model(const Setup& setup, ModelOptions options, std::function<void()> then);
  void download_first_model(const ModelOptions& options);
  void greet_model();
  void keep_source_playing();
  void settle_history(bool refused);
  /// Records a step of the history, if a model is there to take it.
  bool begin_change(const QString& change, Tuning tuning);
  void restore_tuning();

  EngineOptions engine_;
  JobBoard jobs_{session()};
  Job loading_{jobs_, Job::Scope::AnyModel};
  Job first_download_{jobs_, Job::Scope::AnyModel};
  Job reading_labels_{jobs_};
  Job reading_recipe_{jobs_};
  Job writing_recipe_{jobs_, Job::Scope::AnyModel};
  std::optional<Arrival> arrival_;
  ModelOptions model_options_;
  std::string samples_asked_for_;

  History history_;
  int64_t changes_begun_ = 0;
  std::optional<Tuning> saved_tuning_ = Tuning{};
  bool ranges_chosen_ = false;  ///< users asked for ranges since the tuning was saved
  std::vector<int> selection_;
  QString target_;
  QString saved_target_;
  std::shared_ptr<const Simulation> simulation_;
  std::optional<Scores> scores_;
  std::optional<Baseline> baseline_;
};

}  // namespace layerscope::gui
