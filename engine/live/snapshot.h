#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/live/comparison.h"
#include "engine/plan/planner.h"
#include "engine/report/latency.h"
#include "engine/runtime/work_span.h"
#include "engine/vision/source.h"
#include "engine/workflow/ranking.h"

namespace layerscope {

/// A background job. `name` is empty while none runs; `total` is 0 when unknown.
struct JobProgress {
  std::string name;
  int64_t done = 0;
  int64_t total = 0;
};

/// When each stage of one run happened.
struct RunTrace {
  int64_t number = 0;      ///< counts the session's runs from 1
  bool new_frame = false;  ///< else an earlier frame ran again
  bool disturbed = false;
  FrameClock::time_point taken;
  FrameClock::time_point preprocessed;
  double run_ms = 0;
  std::vector<double> step_ms;
};

/// All that a live session shows at one moment. Its parts agree: `top`, `timings` and `sqnr_db` belong to
/// `plan`. A shared part keeps its address while it is unchanged, so views compare pointers to see what to redraw.
struct Snapshot {
  // The picture.
  SourceInfo source;                   ///< its name is empty until a source opens
  std::string source_location;         ///< as it was opened, without credentials
  std::string source_trouble;          ///< why no frames come, while the source is stalled or lost; else empty
  std::shared_ptr<const Frame> frame;  ///< null until the first frame
  std::shared_ptr<const Frame> input;  ///< what the network saw; null if it takes no picture and runs on seeded noise
  bool paused = false;
  int past_frames = 0;         ///< that show_past_frame() can reach
  int past_position = 0;       ///< of `frame` among those; the last if it is newer
  int64_t frames = 0;          ///< taken from this source
  int64_t dropped_frames = 0;  ///< replaced by a newer one before the network was free
  double frame_rate = 0;       ///< over the last second; 0 while the picture stands still
  double frame_age_ms = 0;     ///< from capture to result

  // The network. `model` and `plan` are null until a model opens.
  std::shared_ptr<const Model> model;  ///< the plan's model with the preprocessing that is in use
  std::shared_ptr<const Plan> plan;    ///< `plan->recipe.calibration->source` says where ranges came from, once found
  EngineOptions engine;
  bool fuse_blocks = true;
  std::vector<ClassScore> top;  ///< the best five; empty if the model is no classifier
  Timings timings;              ///< over recent undisturbed runs of this plan
  /// No undisturbed run has been timed yet, so `timings` holds warm-up runs or runs beside background work.
  bool timings_provisional = false;
  RunTrace last_run;
  std::vector<WorkSpan> last_work;  ///< of that run, thread by thread
  /// For each layer, against fp32: infinite where equal. Empty until this plan's first comparison ends.
  std::vector<double> sqnr_db;
  LiveAgreement agreement;                            ///< it comes with `sqnr_db`
  std::shared_ptr<const LayerComparison> comparison;  ///< of the selected layer, or null; the last stays likewise
  std::shared_ptr<const FeatureMaps> maps;  ///< of the kind asked for, or null; the last stay until new ones come

  // Background work.
  bool planning = false;  ///< a change of model, precision, preprocessing or fusion has not shown yet
  int64_t changes_asked = 0;
  int64_t changes_settled = 0;  ///< shown or refused
  JobProgress calibrating;
  std::string opening_source;               ///< its name, while it opens
  std::optional<SourceKind> opened_source;  ///< the last that opened, whose first frame may be still to come
  std::string error;                        ///< the latest refusal
  int error_count = 0;                      ///< goes up with each refusal, so that each is shown once
};

}  // namespace layerscope
