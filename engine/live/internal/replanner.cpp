#include "engine/live/internal/replanner.h"

#include <utility>

#include "engine/workflow/ranges.h"

namespace layerscope {
namespace {

bool same_network(const NetworkSettings& left, const NetworkSettings& right) {
  return left.open == right.open && left.model == right.model && left.recipe == right.recipe &&
         left.fuse_blocks == right.fuse_blocks;
}

bool waits_for_ranges(const NetworkSettings& settings) {
  return settings.ranges_wanted && !settings.recipe.calibration &&
         needs_calibration(settings.model->graph, settings.recipe);
}

}  // namespace

/// Each worker gives jobs to the other, so both end before either goes.
Replanner::~Replanner() {
  calibration_.stop();
  planning_.stop();
}

void Replanner::open(std::shared_ptr<const Model> model, Recipe recipe, EngineOptions engine) {
  const std::lock_guard lock(mutex_);
  NetworkSettings settings{.open = std::make_shared<OpenModel>(OpenModel{model, std::move(engine), changes_ + 1}),
                           .model = std::move(model),
                           .recipe = std::move(recipe),
                           .fuse_blocks = wanted_.fuse_blocks};
  if (!settings.recipe.calibration) settings.find_ranges({});
  want(std::move(settings));
}

void Replanner::change(const std::function<void(NetworkSettings&)>& edit) {
  const std::lock_guard lock(mutex_);
  NetworkSettings settings = wanted_;
  try {
    edit(settings);
  } catch (const Error& error) {
    board_.post_error(error);
    return;
  }
  want(std::move(settings));
}

void Replanner::want(NetworkSettings settings) {
  const NetworkSettings earlier = std::exchange(wanted_, std::move(settings));
  if (!wanted_.open) return;
  if (!same_network(wanted_, earlier) || waits_for_ranges(earlier)) {
    board_.post([change = ++changes_](Snapshot& snapshot) { snapshot.changes_asked = change; });
    if (waits_for_ranges(wanted_)) {
      planning_.cancel();
    } else {
      planning_.submit([this, settings = wanted_, change = changes_](const std::stop_token& superseded) {
        plan(settings, change, superseded);
      });
    }
  }
  if (wanted_.ranges_wanted != earlier.ranges_wanted) submit_calibration();
}

void Replanner::submit_calibration() {
  if (wanted_.ranges_wanted) {
    calibration_.submit(
        [this, settings = wanted_](const std::stop_token& superseded) { calibrate(settings, superseded); });
  } else {
    calibration_.cancel();
  }
  board_.post([&](Snapshot& snapshot) { snapshot.calibrating = {wanted_.ranges_wanted ? "Calibrating" : ""}; });
}

void Replanner::give_up(const std::exception& error) {
  const NetworkSettings refused = std::exchange(wanted_, working_);
  if (wanted_.model == refused.model && wanted_.recipe.calibration == refused.recipe.calibration) {
    wanted_.ranges_wanted = refused.ranges_wanted;  // a calibration of the running model goes on
  }
  if (wanted_.ranges_wanted != refused.ranges_wanted) submit_calibration();
  board_.post([&](Snapshot& snapshot) {
    note_error(snapshot, error);
    snapshot.changes_settled = changes_;
  });
}

void Replanner::plan(const NetworkSettings& settings, int64_t change, const std::stop_token& superseded) {
  const Disturbances::Scope disturbance(disturbances_);
  OpenModel& open = *settings.open;
  try {
    if (!open.planner) open.planner = std::make_unique<Planner>(open.model, open.engine);
    const PlanPurpose purpose = settings.fuse_blocks ? PlanPurpose::Speed : PlanPurpose::TimeEachLayer;
    auto network = std::make_unique<Network>(settings.model, open.planner->plan(settings.recipe, purpose));
    mailbox_.send(Replacement{std::move(network), open.engine, settings.fuse_blocks, change, open.change});
    const std::lock_guard lock(mutex_);
    working_ = settings;
  } catch (const std::exception& error) {
    const std::lock_guard lock(mutex_);
    if (!superseded.stop_requested()) give_up(error);
    return;
  }
  plan_inspection(settings);
}

/// Comes second, so that the change shows without waiting for it.
void Replanner::plan_inspection(const NetworkSettings& settings) {
  OpenModel& open = *settings.open;
  try {
    if (!open.reference)
      open.reference = std::make_shared<Executor>(open.planner->plan({}, PlanPurpose::InspectTensors));
    mailbox_.send(
        std::make_unique<Inspector>(open.planner->plan(settings.recipe, PlanPurpose::InspectTensors), open.reference));
  } catch (const std::exception& error) {
    board_.post_error(error);
  }
}

void Replanner::calibrate(const NetworkSettings& settings, const std::stop_token& superseded) {
  const Disturbances::Scope disturbance(disturbances_);
  const Progress progress = [&](std::string_view activity, int64_t done, int64_t total) {
    const std::lock_guard lock(mutex_);
    if (superseded.stop_requested()) throw Cancelled();
    board_.post([&](Snapshot& snapshot) { snapshot.calibrating = {std::string(activity), done, total}; });
  };

  try {
    // The stream keeps the other cores. The chosen kernels stay out, so that integer results do not depend on them.
    Planner planner(settings.model, {.threads = 1});
    const RangeFinder& finder = *settings.ranges_wanted;
    auto ranges =
        finder ? finder(*settings.model, planner, progress) : calibrate_by_default(*settings.model, planner, progress);
    const std::lock_guard lock(mutex_);
    if (!superseded.stop_requested()) finish_calibration(std::move(ranges));
  } catch (const std::exception& error) {
    const std::lock_guard lock(mutex_);
    if (!superseded.stop_requested()) fail_calibration(error);
  }
}

void Replanner::finish_calibration(std::shared_ptr<const Calibration> ranges) {
  NetworkSettings settings = wanted_;
  settings.recipe.calibration = std::move(ranges);
  settings.recipe.fitted.clear();
  settings.range_finder = *std::exchange(settings.ranges_wanted, nullptr);
  want(std::move(settings));
}

/// Without ranges the bundled samples are tried next. If they fail too, planning refuses what needs ranges.
void Replanner::fail_calibration(const std::exception& error) {
  NetworkSettings settings = wanted_;
  const bool tried_samples = !*std::exchange(settings.ranges_wanted, nullptr);
  if (!tried_samples && !settings.recipe.calibration) settings.find_ranges({});
  want(std::move(settings));
  board_.post_error(error);
}

}  // namespace layerscope
