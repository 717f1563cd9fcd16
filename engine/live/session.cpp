#include "engine/live/session.h"

#include <algorithm>

#include "engine/live/internal/frame_loop.h"
#include "engine/live/internal/replanner.h"
#include "engine/load/load_model.h"
#include "engine/platform/urls.h"
#include "engine/vision/preprocess.h"

namespace layerscope {
namespace {

const Model& require_model(const NetworkSettings& settings) {
  if (!settings.model) refuse("No model is open");
  return *settings.model;
}

void change_preprocessing(NetworkSettings& settings, const Preprocessing& preprocessing) {
  validate(preprocessing);
  if (require_model(settings).preprocessing == preprocessing) return;
  auto edited = std::make_shared<Model>(*settings.model);
  replace_preprocessing(*edited, preprocessing);
  settings.model = std::move(edited);
  settings.recipe.calibration = nullptr;
  settings.find_ranges(settings.ranges_wanted ? *settings.ranges_wanted : settings.range_finder);
}

}  // namespace

/// Members with threads come after all that those threads use.
struct LiveSession::State {
  explicit State(std::function<void()> on_snapshot) : board(std::move(on_snapshot)) {}

  Board board;
  Disturbances disturbances;
  FrameHistory history;
  FrameMailbox mailbox;
  FrameLoop frame_loop{board, mailbox, history, disturbances};
  Replanner replanner{board, mailbox, disturbances};
  Worker source_opener;
};

LiveSession::LiveSession(std::function<void()> on_snapshot) : state_(std::make_unique<State>(std::move(on_snapshot))) {}

LiveSession::~LiveSession() = default;

std::shared_ptr<const Snapshot> LiveSession::snapshot() const { return state_->board.snapshot(); }

void LiveSession::set_source(std::string location) {
  State& state = *state_;
  // Both steps happen under the board's lock, so a job that is superseded never clears its successor's name.
  state.board.post([&](Snapshot& asked) {
    asked.opening_source = location_without_credentials(location);
    state.source_opener.submit([&state, location = std::move(location)](const std::stop_token& superseded) {
      std::optional<SourceKind> opened;
      try {
        opened = state.mailbox.switch_source(location, superseded);
      } catch (const std::exception& error) {
        if (!superseded.stop_requested()) state.board.post_error(error);
      }
      state.board.post([&](Snapshot& done) {
        if (opened) done.opened_source = opened;
        if (!superseded.stop_requested()) done.opening_source.clear();
      });
    });
  });
}

void LiveSession::set_model(std::shared_ptr<const Model> model, Recipe recipe, EngineOptions engine) {
  try {
    validate(model->preprocessing);
    state_->replanner.open(std::move(model), std::move(recipe), std::move(engine));
  } catch (const Error& error) {
    state_->board.post_error(error);
  }
}

void LiveSession::set_recipe(Recipe recipe, const std::optional<Preprocessing>& preprocessing) {
  state_->replanner.change([&](NetworkSettings& settings) {
    require_model(settings);
    if (preprocessing) change_preprocessing(settings, *preprocessing);
    if (!recipe.calibration) recipe.calibration = settings.recipe.calibration;
    if (recipe.calibration != settings.recipe.calibration) settings.ranges_wanted = nullptr;
    settings.recipe = std::move(recipe);
  });
}

void LiveSession::set_precision(const std::string& layer, const Precision& precision) {
  state_->replanner.change([&](NetworkSettings& settings) {
    const Model& model = require_model(settings);
    if (std::ranges::find(model.graph.layers, layer, &Layer::name) == model.graph.layers.end()) {
      refuse(model.name, " has no layer \"", layer, "\"");
    }
    settings.recipe.layers[layer] = precision;
  });
}

void LiveSession::set_preprocessing(const Preprocessing& preprocessing) {
  state_->replanner.change([&](NetworkSettings& settings) { change_preprocessing(settings, preprocessing); });
}

void LiveSession::take_labels_of(const std::shared_ptr<const Model>& labelled) {
  state_->replanner.change([&](NetworkSettings& settings) {
    auto edited = std::make_shared<Model>(*labelled);
    edited->preprocessing = require_model(settings).preprocessing;
    settings.model = std::move(edited);
  });
}

void LiveSession::set_engine(const EngineOptions& engine) {
  state_->replanner.change([&](NetworkSettings& settings) {
    require_model(settings);
    settings.open = std::make_shared<OpenModel>(OpenModel{settings.open->model, engine, settings.open->change});
  });
}

void LiveSession::set_block_fusion(bool fuse) {
  state_->replanner.change([&](NetworkSettings& settings) { settings.fuse_blocks = fuse; });
}

void LiveSession::calibrate_on(std::string path) {
  state_->replanner.change([&](NetworkSettings& settings) {
    require_model(settings);
    settings.find_ranges(path.empty() ? RangeFinder() : ranges_from_path(std::move(path)));
  });
}

void LiveSession::calibrate_on_stream() {
  state_->replanner.change([&](NetworkSettings& settings) {
    require_model(settings);
    settings.find_ranges(ranges_from_frames(state_->history.frames()));
  });
}

void LiveSession::cancel_calibration() {
  state_->replanner.change([&](NetworkSettings& settings) {
    if (settings.recipe.calibration) {
      settings.ranges_wanted = nullptr;
    } else if (settings.ranges_wanted && *settings.ranges_wanted) {
      settings.find_ranges({});
    }
  });
}

std::shared_ptr<void> LiveSession::mark_background_work() {
  return std::make_shared<Disturbances::Scope>(state_->disturbances);
}

void LiveSession::select_layer(int layer) { state_->mailbox.send(Selection{layer, snapshot()->changes_asked}); }

void LiveSession::set_paused(bool paused) { state_->mailbox.set_paused(paused); }

void LiveSession::set_map_kind(MapKind kind) { state_->mailbox.send(kind); }

void LiveSession::step() {
  const std::shared_ptr<const Snapshot> now = snapshot();
  const int next = now->past_position + 1;
  if (now->paused && next < now->past_frames) return show_past_frame(next);
  state_->mailbox.step();
}

void LiveSession::show_past_frame(int index) {
  set_paused(true);
  const Frames frames = state_->history.frames();
  if (index >= 0 && index < std::ssize(frames)) state_->mailbox.send_past_frame(frames[index]);
}

void LiveSession::reset_state() { state_->mailbox.send_state_reset(); }

}  // namespace layerscope
