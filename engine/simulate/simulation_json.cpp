#include "engine/simulate/simulation_json.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/simulate/mapping/stage_mapping.h"
#include "engine/simulate/resource_kinds.h"
#include "engine/simulate/simulate.h"

namespace layerscope {
namespace {

using nlohmann::ordered_json;

ordered_json use_json(const ArrayUse& use, const Target& target) {
  ordered_json json{{"cycles", use.cycles},
                    {"compute_cycles", use.compute_cycles},
                    {"utilization", 100 * use.utilization},
                    {"bound_by", to_string(use.bound)}};
  for (const Activity activity : activities_of(target)) {
    json["cycles_by"][std::string(to_string(activity))] = use.cycles_of(activity);
  }
  json.update({{"transfer_cycles", use.transfer_cycles},
               {"macs", use.macs},
               {"ddr_bytes", ceil_div(use.ddr_bits, 8)},
               {"input_reads", use.input_reads},
               {"filter_reads", use.filter_reads},
               {"output_writes", use.output_writes},
               {"energy_uj",
                {{"arithmetic", use.energy.arithmetic}, {"on_chip", use.energy.on_chip}, {"ddr", use.energy.ddr}}}});
  return json;
}

ordered_json resources_json(const Resources& resources, const Fpga& fpga, const FpgaBuild& build) {
  ordered_json json;
  for (const ResourceKind& kind : kResourceKinds) {
    json[std::string(kind.key)] = {{"count", kind.count(resources)},
                                   {"of_part", 100 * kind.share(resources, fpga.part())},
                                   {"of_total", 100 * kind.share(resources, build.total)},
                                   {"validated", kind.validated}};
  }
  return json;
}

ordered_json traffic_json(const OffChipTraffic& traffic) {
  return {{"streams", traffic.streams}, {"tables", traffic.tables}, {"scalars", traffic.scalars}};
}

ordered_json counters_json(std::span<const Counter> counters) {
  ordered_json json = ordered_json::array();
  for (const Counter& counter : counters) {
    if (counter.wrap > 1) json.push_back({{"stride", counter.stride}, {"wrap", counter.wrap}});
  }
  return json;
}

ordered_json simulated_layer_json(const SimulatedLayer& layer, const Simulation& simulation) {
  ordered_json json{{"name", layer.name}};
  json.update(use_json(layer, simulation.target));
  json["mapping"] = mapping_text(simulation.target, layer);
  if (std::holds_alternative<CoreArray>(simulation.target.design)) {
    json["partitions"] = {layer.partitions.rows, layer.partitions.columns, layer.partitions.reducing};
    json["unpartitioned_cycles"] = layer.unpartitioned_cycles;
  } else if (simulation.build && layer.work.kind != Workload::Kind::Free) {
    const StageMapping stage(layer.work);
    json.update(
        {{"pe", layer.folding.pe},
         {"simd", layer.folding.simd},
         {"position_counters", counters_json(stage.positions)},
         {"tap_counters", counters_json(stage.taps)},
         {"line_buffer_pixels", stage.buffer_pixels},
         {"resources", resources_json(layer.resources, std::get<Fpga>(simulation.target.design), *simulation.build)},
         {"off_chip_bytes", traffic_json(layer.traffic)}});
  }
  return json;
}

}  // namespace

ordered_json simulation_json(const Simulation& simulation) {
  ordered_json json{
      {"target", to_string(simulation.target)},         {"method", "closed form"},
      {"validation", validation_of(simulation.target)}, {"verdict", verdict(simulation)},
      {"milliseconds", simulation.milliseconds},        {"frames_per_second", simulation.frames_per_second}};
  json.update(use_json(simulation, simulation.target));
  if (simulation.build) {
    const FpgaBuild& build = *simulation.build;
    const auto& fpga = std::get<Fpga>(simulation.target.design);
    json.update({{"fits", build.shortage.empty()},
                 {"resources", resources_json(build.total, fpga, build)},
                 {"infrastructure", resources_json(build.infrastructure, fpga, build)},
                 {"off_chip_bytes", traffic_json(build.traffic)}});
  }
  const CoreMap cores = core_map(simulation);
  json.update({{"rows", cores.rows}, {"columns", cores.columns}, {"core_busy", ordered_json::array()}});
  for (size_t core = 0; core < cores.busy.size(); ++core) {
    json["core_busy"].push_back(std::round(1e4 * cores.share(core)) / 100);
  }
  json["layers"] = ordered_json::array();
  for (const SimulatedLayer& layer : simulation.layers)
    json["layers"].push_back(simulated_layer_json(layer, simulation));
  return json;
}

}  // namespace layerscope
