#include "engine/report/rows.h"

#include <algorithm>
#include <cmath>

#include "engine/graph/cost.h"
#include "engine/plan/program.h"

namespace layerscope {
namespace {

class RowMaker {
 public:
  RowMaker(const Plan& plan, const Timings& timings, std::span<const double> sqnr_db)
      : plan_(plan), graph_(plan.model->graph), timings_(timings), sqnr_db_(sqnr_db) {}

  Row layer_row(int index) const {
    const Layer& layer = graph_.layers[index];
    const PlannedLayer& planned = plan_.layers[index];
    Row row{.name = layer.name,
            .kind = layer.kind,
            .sources = layer.sources,
            .layer = index,
            .step = planned.step,
            .shape = graph_.shape(layer.outputs[0]),
            .precision = to_string(planned.precision),
            .emulated = planned.emulated,
            .kernel = "none",
            .macs = cost_of(graph_, layer).macs,
            .weight_bytes = planned.weight_bytes,
            .output_bytes = planned.output_bytes};
    row.sqnr_db = sqnr_of_layer(index);
    if (planned.step < 0) return row;

    const Step& step = plan_.steps[planned.step];
    row.kernel = step.kernel;
    if (step.layers.empty() || step.layers.front() == index) {
      row.resident_bytes = step.resident_bytes;
      row.latency = latency_of_step(planned.step);
    } else {
      row.timed_with = graph_.layers[step.layers.front()].name;
    }
    return row;
  }

  Row step_row(int index) const {
    const Step& step = plan_.steps[index];
    Row row{.name = step.name,
            .kind = !plan_.device.empty() && plan_.program->calls[index].transfer ? "transfer" : "conversion",
            .step = index,
            .precision = step.precision,
            .kernel = step.kernel,
            .macs = step.macs,
            .resident_bytes = step.resident_bytes,
            .latency = latency_of_step(index)};
    for (const int layer : step.layers) add_to_block(layer_row(layer), row);
    return row;
  }

  Latency latency_of_step(int step) const {
    return timings_.steps.size() == plan_.steps.size() ? timings_.steps[step] : Latency{};
  }

  std::optional<double> sqnr_of_layer(int layer) const {
    if (layer >= std::ssize(sqnr_db_) || std::isnan(sqnr_db_[layer])) return std::nullopt;
    return sqnr_db_[layer];
  }

 private:
  /// A block has the output of its last layer.
  static void add_to_block(const Row& part, Row& block) {
    block.kind = block.layer < 0 ? part.kind : "fused block";
    if (block.layer < 0) block.layer = part.layer;
    block.sources.insert(block.sources.end(), part.sources.begin(), part.sources.end());
    block.emulated = block.emulated || part.emulated;
    block.weight_bytes += part.weight_bytes;
    block.shape = part.shape;
    block.output_bytes = part.output_bytes;
    block.sqnr_db = part.sqnr_db;
  }

  const Plan& plan_;
  const Graph& graph_;
  const Timings& timings_;
  std::span<const double> sqnr_db_;
};

void link_blocks(std::vector<Row>& rows) {
  Row* first_of_block = nullptr;
  for (Row& row : rows) {
    if (row.layer < 0 || row.step < 0) continue;
    if (row.timed_with.empty()) {
      if (first_of_block != nullptr) first_of_block->after_block = row.name;
      first_of_block = &row;
    } else if (first_of_block != nullptr) {
      first_of_block->later_in_block.push_back(row.name);
    }
  }
}

}  // namespace

std::vector<Row> layer_rows(const Plan& plan, const Timings& timings, std::span<const double> sqnr_db) {
  const RowMaker maker(plan, timings, sqnr_db);
  std::vector<Row> rows;
  rows.reserve(plan.layers.size());
  int next_layer = 0;
  const auto add_layers_before = [&](int64_t end) {
    while (next_layer < std::min(end, std::ssize(plan.layers))) rows.push_back(maker.layer_row(next_layer++));
  };
  for (int step = 0; step < std::ssize(plan.steps); ++step) {
    if (!plan.steps[step].layers.empty()) continue;
    add_layers_before(plan.steps[step].next_layer);
    rows.push_back(maker.step_row(step));
  }
  add_layers_before(std::ssize(plan.layers));
  link_blocks(rows);
  return rows;
}

std::optional<double> earlier_median_ms(const Row& row, const std::map<std::string, double>& earlier) {
  const auto time_of = [&](const std::string& name) { return earlier.contains(name) ? earlier.at(name) : 0; };
  double total = time_of(row.name);
  if (total <= 0 || (earlier.contains(row.after_block) && time_of(row.after_block) <= 0)) return std::nullopt;
  for (const std::string& name : row.later_in_block) total += time_of(name);
  return total;
}

void update_figures(std::span<Row> rows, const Plan& plan, const Timings& timings, std::span<const double> sqnr_db) {
  const RowMaker maker(plan, timings, sqnr_db);
  for (Row& row : rows) {
    if (row.layer >= 0) row.sqnr_db = maker.sqnr_of_layer(row.layer);
    if (row.step >= 0 && row.timed_with.empty()) row.latency = maker.latency_of_step(row.step);
  }
}

std::vector<Row> step_rows(const Plan& plan, const Timings& timings, std::span<const double> sqnr_db) {
  const RowMaker maker(plan, timings, sqnr_db);
  std::vector<Row> rows;
  rows.reserve(plan.steps.size());
  for (int step = 0; step < std::ssize(plan.steps); ++step) rows.push_back(maker.step_row(step));
  return rows;
}

}  // namespace layerscope
