#include "gui/accelerator/chart_panes.h"

#include <cmath>
#include <set>

#include "engine/report/simulation_table.h"
#include "engine/report/text.h"
#include "gui/accelerator/box_chart.h"
#include "gui/charts/xy_chart.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/widgets/layouts.h"

namespace layerscope::gui {
namespace {

QString cycles_by_activity(const Simulation& simulation, int index) {
  const SimulatedLayer& layer = simulation.layers[index];
  std::string text = layer.name;
  for (const Activity activity : activities_of(simulation.target)) {
    if (layer.cycles_of(activity) == 0) continue;
    text += concatenate('\n', activity == Activity::Ddr ? "waiting for " : "", to_string(activity), ": ",
                        count_text(layer.cycles_of(activity)));
  }
  return from_utf8(simulation.build ? text : concatenate(text, "\nDDR busy: ", count_text(layer.transfer_cycles)));
}

/// Layers follow each other, and each one's cycles are stacked by activity. DDR has a lane of its own below them.
void lay_out_in_turn(const Simulation& simulation, double unit, LayerBoxes& boxes) {
  constexpr double kLaneTop = -0.06;
  constexpr double kLaneHeight = 0.22;
  boxes.y = {.low = kLaneTop - kLaneHeight, .high = 1, .format = [](double share) {
               return share < 0 ? QString() : QString::number(100 * share) + '%';
             }};
  boxes.legend.push_back({"DDR busy", series_colour(kActivities.size())});
  for (int index = 0; index < std::ssize(simulation.layers); ++index) {
    const SimulatedLayer& layer = simulation.layers[index];
    const double start = static_cast<double>(layer.start_cycle) * unit;
    double stacked = 0;
    for (const Activity activity : activities_of(simulation.target)) {
      if (layer.cycles_of(activity) == 0) continue;
      const double share = static_cast<double>(layer.cycles_of(activity)) / static_cast<double>(layer.cycles);
      boxes.boxes.push_back(
          {index, {start, stacked, static_cast<double>(layer.cycles) * unit, share}, activity_colour(activity)});
      stacked += share;
    }
    boxes.boxes.push_back({index,
                           {start, boxes.y.low, static_cast<double>(layer.transfer_cycles) * unit, kLaneHeight},
                           boxes.legend.back().colour});
  }
}

/// Stages run side by side, first at the top, and the transfers of a frame below them.
void lay_out_side_by_side(const Simulation& simulation, double unit, LayerBoxes& boxes) {
  constexpr double kThickness = 0.8;
  const auto count = static_cast<double>(simulation.layers.size());
  boxes.y = {.title = "Stage", .low = -count - 1.5, .high = -0.5, .format = [count](double stage) {
               return -stage > count || stage != std::floor(stage) ? QString() : QString::number(-stage);
             }};
  for (int index = 0; index < count; ++index) {
    double start = 0;
    for (const Activity activity : activities_of(simulation.target)) {
      const double length = static_cast<double>(simulation.layers[index].cycles_of(activity)) * unit;
      if (length > 0)
        boxes.boxes.push_back(
            {index, {start, -index - 1 - kThickness / 2, length, kThickness}, activity_colour(activity)});
      start += length;
    }
  }
  boxes.boxes.push_back(
      {-1,
       {0, -count - 1 - kThickness / 2, static_cast<double>(simulation.transfer_cycles) * unit, kThickness},
       activity_colour(Activity::Ddr)});
}

}  // namespace

BoxPane::BoxPane(Workbench& workbench, const QString& name) : SimulationPane(workbench), chart_(new BoxChart(name)) {
  chart_->on_click = [&workbench](int layer) { workbench.select({layer}); };
  pane_column(this)->addWidget(chart_);
}

void BoxPane::show_nothing(const QString& why) { chart_->show_hint(why); }

void ArrayTimelinePane::show_simulation(const std::shared_ptr<const Simulation>& simulation) {
  if (simulation->cycles == 0) return show_nothing("This model takes no cycles.");
  const bool short_run = simulation->milliseconds < 1;
  const double length = simulation->milliseconds * (short_run ? 1000 : 1);
  LayerBoxes boxes{.x = {short_run ? "Simulated µs" : "Simulated ms", 0, length},
                   .describe = [simulation](int layer) { return cycles_by_activity(*simulation, layer); },
                   .selected = chosen_layer(*simulation)};
  for (const Activity activity : activities_of(simulation->target)) {
    const bool waits = activity == Activity::Ddr && !simulation->build;
    boxes.legend.push_back({waits ? "DDR wait" : from_utf8(to_string(activity)), activity_colour(activity)});
  }
  const double unit = length / static_cast<double>(simulation->cycles);
  simulation->build ? lay_out_side_by_side(*simulation, unit, boxes) : lay_out_in_turn(*simulation, unit, boxes);
  chart().show_boxes(std::move(boxes));
}

void EnergyPane::show_simulation(const std::shared_ptr<const Simulation>& simulation) {
  struct Part {
    const char* name;
    double Energy::*field;
    Activity like;
  };
  static constexpr std::array<Part, 3> kParts{{{"arithmetic", &Energy::arithmetic, Activity::Mac},
                                               {"on-chip", &Energy::on_chip, Activity::OnChip},
                                               {"DDR", &Energy::ddr, Activity::Ddr}}};
  const auto part_text = [](const Part& part, const Energy& energy) {
    return from_utf8(concatenate(part.name, ' ', energy_text(energy.*part.field)));
  };
  LayerBoxes boxes{
      .x = {from_utf8("Layer · " + energy_text(simulation->energy.total()) + " a run, at 45 nm, unvalidated"), 0.5,
            static_cast<double>(simulation->layers.size()) + 0.5},
      .y = {.title = "µJ", .from_zero = true},
      .selected = chosen_layer(*simulation)};
  boxes.describe = [simulation, part_text](int layer) {
    QString text = from_utf8(simulation->layers[layer].name);
    for (const Part& part : kParts) text += '\n' + part_text(part, simulation->layers[layer].energy);
    return text;
  };
  for (const Part& part : kParts)
    boxes.legend.push_back({part_text(part, simulation->energy), activity_colour(part.like)});
  double highest = 0;
  for (int index = 0; index < std::ssize(simulation->layers); ++index) {
    double stacked = 0;
    for (const Part& part : kParts) {
      const double energy = simulation->layers[index].energy.*part.field;
      boxes.boxes.push_back({index, {index + 0.55, stacked, 0.9, energy}, activity_colour(part.like)});
      stacked += energy;
    }
    highest = std::max(highest, stacked);
  }
  boxes.y.fit(0, highest);
  chart().show_boxes(std::move(boxes));
}

ArrayRooflinePane::ArrayRooflinePane(Workbench& workbench)
    : SimulationPane(workbench), chart_(new XyChart("Simulated roofline")) {
  chart_->on_click = [this](int series, int point) {
    if (series == 0 && layers_[point] >= 0) this->workbench().select({layers_[point]});
  };
  pane_column(this)->addWidget(chart_);
}

void ArrayRooflinePane::show_simulation(const std::shared_ptr<const Simulation>& simulation) {
  Series points{.style = Series::Style::Points, .colour = tone_colour(Tone::Simulated, palette())};
  std::set<int64_t> peaks;
  layers_.clear();
  const auto add_point = [&](const ArrayUse& use, int64_t peak, int layer) {
    if (use.macs == 0 || use.ddr_bits == 0) return;
    if (layer >= 0 && layer == chosen_layer(*simulation)) points.ringed = {static_cast<int>(layers_.size())};
    const auto macs = static_cast<double>(use.macs);
    points.points += QPointF(8 * macs / static_cast<double>(use.ddr_bits), macs / static_cast<double>(use.cycles));
    layers_.push_back(layer);
    peaks.insert(peak);
  };
  // A pipeline's stages share one bus and one frame interval, so they make one point.
  int64_t lanes = 0;
  for (int index = 0; index < std::ssize(simulation->layers); ++index) {
    const SimulatedLayer& layer = simulation->layers[index];
    lanes += layer.peak_macs;
    if (!simulation->build) add_point(layer, layer.peak_macs, index);
  }
  if (simulation->build) add_point(*simulation, lanes, -1);
  if (layers_.empty()) return show_nothing("No layer of this model multiplies what comes from DDR.");
  points.note = [simulation, layers = layers_](int point) {
    return layers[point] < 0 ? "The whole pipeline" : layer_summary(*simulation, layers[point]);
  };

  const QRectF spread = points.points.boundingRect();
  const auto bandwidth = static_cast<double>(ddr_bytes_per_cycle(simulation->target));
  const auto ridge = [&](int64_t peak) {
    return bandwidth > 0 ? static_cast<double>(peak) / bandwidth : spread.left();
  };
  Axis x{.title = "MACs for each DDR byte", .logarithmic = true, .format = plain_number};
  x.fit(std::min(spread.left(), ridge(*peaks.begin())) / 1.2, std::max(spread.right(), ridge(*peaks.rbegin())) * 1.2);
  std::vector<Series> series{points};
  for (const int64_t peak : peaks) {
    const auto top = static_cast<double>(peak);
    series.push_back(
        {from_utf8("peak " + count_text(peak)), Series::Style::Line, series_colour(static_cast<int>(series.size()) - 1),
         QList<QPointF>{{x.low, bandwidth > 0 ? x.low * bandwidth : top}, {ridge(peak), top}, {x.high, top}}});
  }
  chart_->show_series(x, {.title = "MACs a cycle", .logarithmic = true, .format = plain_number}, std::move(series));
}

void ArrayRooflinePane::show_nothing(const QString& why) { chart_->show_hint(why); }

}  // namespace layerscope::gui
