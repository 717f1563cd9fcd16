#include "engine/live/internal/inspection.h"

#include <algorithm>
#include <utility>

namespace layerscope {
namespace {

/// After work that costs some time, the same work rests for this many times as long.
constexpr int kRestAfterLateMaps = 3;
constexpr int kRestAfterComparison = 10;
constexpr FrameClock::duration kLeastComparisonRest = std::chrono::milliseconds(500);
constexpr auto kNever = FrameClock::time_point::max();

}  // namespace

void Inspection::set_inspector(std::unique_ptr<Inspector> inspector) {
  inspector_ = std::move(inspector);
  maps_due_ = comparison_due_ = {};
  comparison_cost_ = {};
  note_new_input();
}

void Inspection::select(int layer) {
  if (std::exchange(layer_, layer) != layer && layer >= 0) {
    errors_are_stale_ = true;
    comparison_due_ = {};
  }
  maps_are_stale_ = true;
  maps_due_ = {};
}

void Inspection::set_map_kind(MapKind kind) {
  kind_ = kind;
  select(layer_);
}

void Inspection::note_new_input() { maps_are_stale_ = errors_are_stale_ = true; }

bool Inspection::wants_maps() const { return inspector_ && maps_are_stale_; }

bool Inspection::wants_comparison() const { return inspector_ && (errors_are_stale_ || inspector_->is_comparing()); }

FrameClock::time_point Inspection::due() const {
  return std::min(wants_maps() ? maps_due_ : kNever, wants_comparison() ? comparison_due_ : kNever);
}

bool Inspection::work(Network& network) {
  bool disturbs = false;
  if (wants_maps() && FrameClock::now() >= maps_due_) disturbs = post_maps(network);
  if (wants_comparison() && FrameClock::now() >= comparison_due_) {
    compare(network);
    disturbs = true;
  }
  return disturbs;
}

std::shared_ptr<const FeatureMaps> Inspection::find_maps(Network& network) {
  std::optional<FeatureMaps> maps;
  if (kind_ == MapKind::ClassActivation) {
    maps = inspector_->class_map(network);
  } else if (kind_ == MapKind::LayerOutput && layer_ >= 0 && layer_ < std::ssize(network.plan().layers)) {
    maps = inspector_->feature_maps(network, layer_);
  }
  if (!maps) return nullptr;
  maps->input = network.input();
  return std::make_shared<const FeatureMaps>(std::move(*maps));
}

bool Inspection::post_maps(Network& network) {
  maps_are_stale_ = false;
  const auto start = FrameClock::now();
  const auto maps = find_maps(network);
  const auto end = FrameClock::now();
  if (!maps && !board_.snapshot()->maps) return false;
  board_.post([&](Snapshot& snapshot) { snapshot.maps = maps; });
  if (!mailbox_.has_mail()) return false;
  // A network that is slower than its source always has a frame waiting. Most of its runs must still count.
  const auto run = std::chrono::duration_cast<FrameClock::duration>(
      std::chrono::duration<double, std::milli>(network.last_run_ms()));
  const bool disturbs = (end - start) * (1 + kRestAfterLateMaps) > run;
  maps_due_ = end + kRestAfterLateMaps * (disturbs ? std::max(end - start, run) : end - start);
  return disturbs;
}

void Inspection::compare(Network& network) {
  if (!inspector_->is_comparing()) errors_are_stale_ = false;
  const auto start = FrameClock::now();
  const auto least_end = start + std::chrono::duration<double, std::milli>(network.last_run_ms());
  std::optional<std::vector<double>> sqnr_db = inspector_->compare_further(network);
  while (!sqnr_db && (FrameClock::now() <= least_end || !mailbox_.has_mail())) {
    sqnr_db = inspector_->compare_further(network);
  }
  const auto end = FrameClock::now();
  comparison_cost_ += end - start;
  if (!sqnr_db) return;
  comparison_due_ = end + std::max(kLeastComparisonRest, kRestAfterComparison * std::exchange(comparison_cost_, {}));
  if (network.plan().recipe.layers.empty()) comparison_due_ = kNever;  // it is the reference, on any frame
  const bool selected = layer_ >= 0 && layer_ < std::ssize(*sqnr_db);
  auto comparison = selected ? std::make_shared<const LayerComparison>(inspector_->layer_comparison(layer_)) : nullptr;
  board_.post([&](Snapshot& snapshot) {
    snapshot.sqnr_db = std::move(*sqnr_db);
    snapshot.agreement = inspector_->agreement();
    snapshot.comparison = std::move(comparison);
  });
}

}  // namespace layerscope
