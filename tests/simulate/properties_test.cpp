#include "engine/simulate/tiles.h"
#include "engine/stepped/stepped.h"
#include "tests/simulate/networks.h"
#include "tests/support/random_targets/random_targets.h"
#include "tests/support/suite.h"

namespace layerscope::testing {
namespace {

Workload random_product(RandomTargets& random) {
  Workload work{.kind = Workload::Kind::Product,
                .planes = random.pick({1, 1, 2, 3}),
                .groups = random.pick({1, 1, 2, 5}),
                .inputs = random.pick({1, 2, 3, 9}),
                .outputs = random.pick({1, 2, 7, 19}),
                .steps_per_result = random.between(1, 3),
                .residual = random.between(0, 2) == 0,
                .sequential = random.between(0, 4) == 0,
                .input_off_chip = random.between(0, 1) == 0,
                .output_off_chip = random.between(0, 1) == 0,
                .weights = NumberType::integer(static_cast<int>(random.pick({1, 2, 4, 8, 16}))),
                .activations = NumberType::integer(static_cast<int>(random.pick({1, 3, 8, 16}))),
                .result_bits = random.pick({1, 8, 32})};
  for (int64_t index = random.pick({0, 1, 1, 1, 2}); index < 3; ++index) {
    WindowAxis& axis = work.axes[index];
    axis = {0, random.between(1, index == 0 ? 2 : 11), random.between(1, index == 0 ? 2 : 4), random.pick({1, 1, 2, 3}),
            random.pick({1, 1, 1, 2, 3})};
    axis.input = (axis.output - 1) * axis.stride + axis.reach() + random.between(0, axis.stride - 1);
  }
  work.input_values = work.planes * work.groups * work.inputs * work.padded_pixels();
  work.macs = work.results() * work.window();
  return work;
}

/// Returns what is wrong; empty if nothing is.
using SimulationProperty = std::string (*)(const Simulation&);

/// LAYERSCOPE_SEEDS asks for a longer search.
std::string first_fault(SimulationProperty property) {
  for (int seed = 0; seed < std::max(300, qEnvironmentVariableIntValue("LAYERSCOPE_SEEDS")); ++seed) {
    RandomTargets random(seed);
    const std::vector<LayerWork> layers{{"first", random_product(random)}, {"second", random_product(random)}};
    for (const Target& target : random.for_layers(layers)) {
      const std::string fault = property(simulate(layers, target));
      if (!fault.empty()) return concatenate("seed ", seed, ": ", fault, " on ", to_json(target));
    }
  }
  return {};
}

std::string stepping_agrees(const Simulation& simulation) {
  const SteppedRun run = step_through(simulation);
  const bool all_exact = std::ranges::count(run.layers, SteppedValues::Exact, &SteppedLayer::values) == 2;
  return run.disagreement.empty() && !all_exact ? "values were not checked" : run.disagreement;
}

std::string use_fault(const ArrayUse& use, const CoreMap& cores, const Target& target, bool cores_are_alike) {
  int64_t listed = 0;
  for (const Activity activity : activities_of(target)) listed += use.cycles_of(activity);
  if (listed != use.cycles || std::ranges::min(use.cycles_by) < 0) return "the activities do not add up";
  if (!(use.utilization > 0 && use.utilization <= 1)) return concatenate("utilisation ", use.utilization);
  if (use.compute_cycles > use.cycles || use.cycles_of(Activity::Ddr) > use.transfer_cycles) return "too many cycles";
  if (std::ranges::max(cores.busy) > (cores_are_alike ? use.compute_cycles : use.cycles)) return "a core is too busy";
  const double mean =
      static_cast<double>(sum_of(cores.busy)) / static_cast<double>(std::ssize(cores.busy) * use.cycles);
  return cores_are_alike && std::abs(mean - use.utilization) > 1e-9 ? "utilisation is not the cores' mean" : "";
}

std::string figures_are_consistent(const Simulation& simulation) {
  std::string fault = use_fault(simulation, core_map(simulation), simulation.target, !simulation.build);
  for (const SimulatedLayer& layer : simulation.layers) {
    fault += use_fault(layer, core_map(simulation.target, layer), simulation.target, true);
    if (layer.macs > layer.peak_macs * layer.compute_cycles) fault += "faster than its peak";
    if (!layer.is_pinned() && layer.unpartitioned_cycles > 0 && layer.cycles > layer.unpartitioned_cycles) {
      fault += "partitions slow it down";
    }
  }
  return fault;
}

/// Playback shows a core at work if and only if the heat map counts it as busy.
std::string tiles_cover_the_busy_cores(const Simulation& simulation) {
  const SimulatedLayer& layer = simulation.layers[0];
  const CoreMap cores = core_map(simulation.target, layer);
  std::vector<bool> worked(cores.busy.size());
  for (int64_t index = 0; index < std::min<int64_t>(tile_count(simulation.target, layer), 50); ++index) {
    const Tile tile = tile_at(simulation.target, layer, index);
    if (tile.part.top + tile.part.height > tile.whole.height || tile.part.left + tile.part.width > tile.whole.width) {
      return "a tile lies outside";
    }
    for (size_t core = 0; core < worked.size(); ++core)
      worked[core] = worked[core] || tile.cores.at(core) != Tile::kIdle;
  }
  // Partitions without inputs of their own still add up the sums of others.
  if (layer.partitions.reducing > layer.work.inputs) return {};
  return std::ranges::equal(worked, cores.busy, [](bool shown, int64_t busy) { return shown == (busy > 0); })
             ? ""
             : "other cores work than are busy";
}

}  // namespace

class PropertiesTest : public QObject {
  Q_OBJECT

 private slots:
  void stepping_gives_exact_sums_and_the_closed_forms_counts() { QCOMPARE(first_fault(stepping_agrees).c_str(), ""); }
  void cycles_add_up_and_utilisation_is_a_share() { QCOMPARE(first_fault(figures_are_consistent).c_str(), ""); }
  void playback_matches_the_heat_map() { QCOMPARE(first_fault(tiles_cover_the_busy_cores).c_str(), ""); }

  void stepping_notices_one_wrong_cycle() {
    for (const char* target : {"core-array:4", "systolic:4x4:ws", "fpga-zynq7020"}) {
      Simulation simulation = simulate(topology_of("a, 6, 6, 3, 3, 4, 5, 1"), open_target(target));
      simulation.layers[0].spend(Activity::Mac, 1);
      QVERIFY(!step_through(simulation).layers[0].counts_agree);
    }
  }

  void stepping_can_be_cancelled_and_has_a_limit() {
    const auto cancel = [](std::string_view, int64_t, int64_t) { throw Cancelled(); };
    VERIFY_REFUSED(step_through(simulate(topology_of("a, 64, 64, 64"), open_target("core-array")), cancel),
                   "Cancelled");
    VERIFY_REFUSED(step_through(simulate(topology_of("wide, 1, 20000, 20000"), open_target("core-array"))), "\"wide\"");
  }
};

LAYERSCOPE_TEST(PropertiesTest)

}  // namespace layerscope::testing

#include "properties_test.moc"
