#include "engine/simulate/closed_form/pipeline.h"

#include "engine/graph/error.h"
#include "engine/simulate/closed_form/stage_resources.h"
#include "engine/simulate/closed_form/steps.h"
#include "engine/simulate/resource_kinds.h"

namespace layerscope {
namespace {

/// Automatic folding stays within this many PEs, and as many SIMD lanes.
constexpr int64_t kWidestFolding = 512;
constexpr Resources kUnlimited{INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX};

int64_t stage_cycles(const Workload& work, const Folding& folding) {
  return work.planes * work.positions() * ceil_div(work.groups * work.outputs, folding.pe) *
         ceil_div(work.window(), folding.simd);
}

/// The fewest lanes that finish within `cycles`, or else the fastest.
Folding folding_for(const Workload& work, int64_t cycles) {
  const int64_t outputs = work.groups * work.outputs;
  const int64_t each_position = std::max<int64_t>(1, cycles / (work.planes * work.positions()));
  Folding best{std::min(outputs, kWidestFolding), std::min(work.window(), kWidestFolding)};
  for (int64_t most = 1; most <= kWidestFolding && most < 2 * outputs; most *= 2) {
    const int64_t turns = ceil_div(outputs, most);
    if (turns > each_position) continue;
    const Folding folding{ceil_div(outputs, turns), ceil_div(work.window(), each_position / turns)};
    if (folding.simd <= kWidestFolding && folding.pe * folding.simd < best.pe * best.simd) best = folding;
  }
  return best;
}

class Pipeline {
 public:
  Pipeline(const Fpga& fpga, Simulation& simulation) : fpga_(fpga), simulation_(simulation) {
    for (SimulatedLayer& layer : simulation.layers) {
      if (layer.work.kind == Workload::Kind::Free) continue;
      stages_.push_back({&layer, StageMapping(layer.work)});
      layer.traffic = traffic_of(fpga, layer.work);
      build_.traffic.streams += layer.traffic.streams;
      build_.traffic.tables += layer.traffic.tables;
      build_.traffic.scalars += layer.traffic.scalars;
    }
    stream_cycles_ = ceil_div(build_.traffic.streams, fpga.ddr_bytes_per_cycle);
    reload_cycles_ = ceil_div(build_.traffic.tables + build_.traffic.scalars, fpga.ddr_bytes_per_cycle);
  }

  void run() {
    const int64_t cycles_a_second = simulation_.target.clock_mhz * 1'000'000;
    const int64_t rate = fpga_.frames_per_second;
    fold_for(rate > 0 ? std::max(shortest_interval(), cycles_a_second / rate - reload_cycles_) : fastest_that_fits());
    for (const Stage& stage : stages_) count_stage(*stage.layer, stage.mapping);
    add_up();
    if (rate > 0 && simulation_.cycles > cycles_a_second / rate) {
      simulation_.notes.push_back(concatenate("No folding reaches ", rate, " frames a second"));
    }
    build_.shortage = shortage();
    simulation_.build = build_;
  }

 private:
  struct Stage {
    SimulatedLayer* layer;
    StageMapping mapping;
  };

  /// More lanes cannot beat the streams, the pinned stages or the widest folding.
  int64_t shortest_interval() const {
    int64_t cycles = std::max<int64_t>(stream_cycles_, 1);
    for (const auto& [layer, mapping] : stages_) {
      const Folding fastest = layer->is_pinned() ? layer->folding : Folding{kWidestFolding, kWidestFolding};
      cycles = std::max({cycles, mapping.stream_pixels, stage_cycles(layer->work, fastest)});
    }
    return cycles;
  }

  /// Stops, and returns false, as soon as the design takes more than `limit`.
  bool fold_for(int64_t interval, const Resources& limit = kUnlimited) {
    build_.total = build_.infrastructure;
    for (const auto& [layer, mapping] : stages_) {
      if (!layer->is_pinned()) layer->folding = folding_for(layer->work, interval);
      layer->resources = stage_resources(layer->work, mapping, layer->folding);
      build_.total += layer->resources;
      for (const ResourceKind& kind : kResourceKinds) {
        if (build_.total.*kind.field > limit.*kind.field) return false;
      }
    }
    return true;
  }

  /// Memories round up, so a slower design may be the larger one. Hence intervals are tried in turn, 5% apart. If none
  /// fits, what the slowest overfills does not hold the folding back.
  int64_t fastest_that_fits() {
    const int64_t fastest = shortest_interval();
    int64_t slowest = fastest;
    for (const Stage& stage : stages_) slowest = std::max(slowest, stage_cycles(stage.layer->work, {}));
    fold_for(slowest);
    Resources lenient = fpga_.usable();
    for (const ResourceKind& kind : kResourceKinds) {
      if (build_.total.*kind.field > lenient.*kind.field) lenient.*kind.field = INT64_MAX;
    }
    for (const Resources& limit : {fpga_.usable(), lenient}) {
      for (int64_t interval = fastest; interval < slowest; interval += 1 + interval / 20) {
        if (fold_for(interval, limit)) return interval;
      }
    }
    return slowest;
  }

  static void count_stage(SimulatedLayer& layer, const StageMapping& mapping) {
    const Workload& work = layer.work;
    const Activity computing = work.multiplies() ? Activity::Mac : Activity::OtherCompute;
    layer.compute_cycles = stage_cycles(work, layer.folding);
    layer.spend(computing, layer.compute_cycles);
    layer.spend(Activity::Fill, std::max<int64_t>(0, mapping.stream_pixels - layer.compute_cycles));
    layer.bound = layer.cycles > layer.compute_cycles ? Activity::Fill : computing;
    layer.input_reads = work.planes * work.positions() * work.groups * work.window();
    layer.filter_reads = work.multiplies() ? work.results() * work.window() : 0;
    layer.output_writes = work.results();
    layer.ddr_bits = 8 * (layer.traffic.streams + layer.traffic.tables + layer.traffic.scalars);
    const int64_t lanes = layer.folding.pe * layer.folding.simd;
    layer.peak_macs = work.multiplies() ? lanes : 0;
    layer.utilization = static_cast<double>(work.results() * work.window()) / static_cast<double>(lanes) /
                        static_cast<double>(layer.cycles);
  }

  /// The slowest stage sets the pace, unless DDR does. Reloading stops the whole pipeline.
  void add_up() {
    if (stages_.empty()) return;
    double lanes = 0;
    double busy = 0;
    for (const Stage& stage : stages_) {
      const SimulatedLayer& layer = *stage.layer;
      simulation_.add(layer);
      lanes += static_cast<double>(layer.folding.pe * layer.folding.simd);
      busy += static_cast<double>(layer.work.results() * layer.work.window());
    }
    const auto slowest = std::ranges::max_element(simulation_.layers, {}, &SimulatedLayer::cycles);
    simulation_.cycles = slowest->cycles;
    simulation_.cycles_by = slowest->cycles_by;
    simulation_.compute_cycles = slowest->compute_cycles;
    simulation_.transfer_cycles = stream_cycles_ + reload_cycles_;
    simulation_.spend(Activity::Ddr, std::max<int64_t>(0, stream_cycles_ - slowest->cycles) + reload_cycles_);
    simulation_.utilization = busy / lanes / static_cast<double>(simulation_.cycles);
    const bool ddr_bound = std::max(stream_cycles_, reload_cycles_) > slowest->cycles;
    simulation_.bound = ddr_bound ? Activity::Ddr : slowest->bound;
    if (!ddr_bound) simulation_.bottleneck = static_cast<int>(slowest - simulation_.layers.begin());
  }

  /// Of the resource that is overfilled most.
  std::string shortage() const {
    const Resources usable = fpga_.usable();
    const ResourceKind kind = std::ranges::max(kResourceKinds, {}, [&](const ResourceKind& each) {
      return (each.count(build_.total) + 0.1) / (each.count(usable) + 0.1);
    });
    if (build_.total.*kind.field <= usable.*kind.field) return {};
    const auto largest = std::ranges::max_element(
        simulation_.layers, {}, [&](const SimulatedLayer& layer) { return layer.resources.*kind.field; });
    return concatenate("needs ", ceil_div(build_.total.*kind.field, kind.pieces), ' ', kind.name, "s where ",
                       usable.*kind.field / kind.pieces, " are usable",
                       stages_.empty() ? "" : ", most for " + largest->name);
  }

  const Fpga& fpga_;
  Simulation& simulation_;
  std::vector<Stage> stages_;
  FpgaBuild build_{.infrastructure = kInfrastructure};
  int64_t stream_cycles_ = 0;
  int64_t reload_cycles_ = 0;
};

}  // namespace

void run_as_pipeline(const Fpga& fpga, Simulation& simulation) { Pipeline(fpga, simulation).run(); }

CoreMap busy_cores(const Fpga& /*fpga*/, const SimulatedLayer& stage) {
  const auto [pe, simd] = stage.folding;
  const Workload& work = stage.work;
  const int64_t positions = work.kind == Workload::Kind::Free ? 0 : work.planes * work.positions();
  CoreMap map{pe, simd, {}, stage.cycles};
  for (int64_t row = 0; row < pe; ++row) {
    const int64_t turns = positions * dealt_to(row, pe, work.groups * work.outputs);
    for (int64_t lane = 0; lane < simd; ++lane) map.busy.push_back(turns * dealt_to(lane, simd, work.window()));
  }
  return map;
}

}  // namespace layerscope
