#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/plan/plan.h"
#include "engine/report/latency.h"

namespace layerscope {

/// One line of a profile: a layer, a fused block or a conversion.
struct Row {
  std::string name;
  std::string kind;                  ///< "conv"; "conversion", or "transfer" for a copy to or from a device
  std::vector<std::string> sources;  ///< the file's nodes that it stands for
  int layer = -1;                    ///< of the model, the first of a block; −1 for a conversion
  int step = -1;                     ///< of the plan; −1 if it costs nothing
  Shape shape;                       ///< of its output; empty for a conversion
  std::string precision;
  bool emulated = false;
  std::string kernel;
  int64_t macs = 0;
  int64_t weight_bytes = 0;    ///< stored
  int64_t resident_bytes = 0;  ///< weights as the kernel holds them
  int64_t output_bytes = 0;
  Latency latency;
  std::string timed_with;                   ///< for a later layer of a fused block, the row that holds the block's time
  std::vector<std::string> later_in_block;  ///< the rows that are timed with this one
  std::string after_block;                  ///< the next layer with a time of its own, for a row that has one too
  std::optional<double> sqnr_db;            ///< of its output against fp32; infinite where they are equal
};

/// Every layer and conversion in running order. A fused block's time is on its first layer, so the times add up.
/// `sqnr_db` is empty, or has one entry for each layer of the model; NaN means not measured.
std::vector<Row> layer_rows(const Plan& plan, const Timings& timings = {}, std::span<const double> sqnr_db = {});

/// Gives the plan's layer_rows() newer times and errors, at a small part of the cost of making them.
void update_figures(std::span<Row> rows, const Plan& plan, const Timings& timings, std::span<const double> sqnr_db);

/// What an earlier run took for the work that one of the layer_rows() times; nothing if it fused layers across the ends
/// of that work. `earlier` has 0 for the rows that were timed with another.
std::optional<double> earlier_median_ms(const Row& row, const std::map<std::string, double>& earlier);

/// One row for each step of the plan: each kernel call that is timed.
std::vector<Row> step_rows(const Plan& plan, const Timings& timings = {}, std::span<const double> sqnr_db = {});

}  // namespace layerscope
