#include "engine/report/html_simulation.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/report/text.h"
#include "engine/simulate/simulate.h"

namespace layerscope::html {
namespace {

Html activity_bar(const ArrayUse& use, Activity activity, int64_t full_cycles) {
  const int64_t cycles = use.cycles_of(activity);
  return bar(fmt::format("activity{}", static_cast<int>(activity)),
             static_cast<double>(cycles) / static_cast<double>(full_cycles),
             fmt::format("{}: {} cycles", to_string(activity), count_text(cycles)));
}

Html simulated_cards(const Simulation& simulation) {
  return styled("div", "cards",
                {card("Runs a second", fmt::format("{:.1f}", simulation.frames_per_second),
                      milliseconds_text(simulation.milliseconds) + " a run"),
                 card("Cycles", count_text(simulation.cycles), count_text(simulation.compute_cycles) + " computing"),
                 card("Utilisation", percent_text(simulation.utilization), "of core cycles compute"),
                 card("Most cycles go to", to_string(simulation.bound), {})});
}

Html activity_table(const Simulation& simulation) {
  Html rows;
  for (const Activity activity : kActivities) {
    rows +=
        element("tr", {element("td", {to_string(activity)}), number_cell(count_text(simulation.cycles_of(activity))),
                       element("td", {track(activity_bar(simulation, activity, simulation.cycles))})});
  }
  return element("div",
                 {element("h3", {"Where the cycles go"}), table({{"Activity"}, {"Cycles", true}, {"Share"}}, rows)});
}

Html busy_grid(const Simulation& simulation) {
  const CoreMap map = core_map(simulation);
  std::vector<double> shares(map.busy.size());
  for (size_t core = 0; core < shares.size(); ++core) shares[core] = map.share(core);
  Html cores;
  for (const double busy : shares) {
    cores += element("i", {{"style", fmt::format("opacity:{:.2f}", busy)}, {"title", percent_text(busy)}}, {});
  }
  const std::string columns = fmt::format("grid-template-columns:repeat({},1fr)", map.columns);
  const auto [idlest, busiest] = std::ranges::minmax_element(shares);
  const std::string range =
      shares.empty() ? "" : fmt::format("From {} to {}", percent_text(*idlest), percent_text(*busiest));
  return element("div", {element("h3", {"Time that each core computes"}),
                         element("div", {{"class", "cores"}, {"style", columns}}, {cores}), element("small", {range})});
}

Html simulated_layer_table(const Simulation& simulation) {
  int64_t longest = 0;
  for (const SimulatedLayer& layer : simulation.layers) longest = std::max(longest, layer.cycles);
  Html rows;
  for (const SimulatedLayer& layer : simulation.layers) {
    Html activities;
    for (const Activity activity : kActivities) activities += activity_bar(layer, activity, longest);
    rows += element(
        "tr", {styled("td", "name", {layer.name}), number_cell(count_text(layer.cycles)),
               element("td", {track(activities)}), element("td", {layer.cycles > 0 ? to_string(layer.bound) : ""}),
               number_cell(percent_text(layer.utilization)), element("td", {track(bar("main", layer.utilization))})});
  }
  return table({{"Layer"}, {"Cycles", true}, {"By activity"}, {"Mostly"}, {"Utilisation", true}, {""}}, rows);
}

}  // namespace

Html simulated_section(const Simulation& simulation) {
  return styled(
      "section", "simulated",
      {element("h2", {"Simulated"}),
       styled("p", "faint",
              {to_string(simulation.target),
               ". A closed-form estimate, not validated against hardware; nothing in this "
               "section is measured."}),
       simulated_cards(simulation), styled("div", "beside", {activity_table(simulation), busy_grid(simulation)}),
       element("h3", {"Layers"}), simulated_layer_table(simulation)});
}

}  // namespace layerscope::html
