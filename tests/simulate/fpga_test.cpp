#include "engine/simulate/mapping/stage_mapping.h"
#include "tests/simulate/networks.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

/// The foldings and resources are those of github.com/Xilinx/BNN-PYNQ, built for a Zynq-7020.
class FpgaTest : public QObject {
  Q_OBJECT

  static Simulation folded(std::span<const LayerWork> layers, const std::vector<Folding>& foldings) {
    Target target = open_target("fpga-finn-cnv");
    Pins<Folding>& pins = std::get<Fpga>(target.design).pins;
    pins.clear();
    for (const Folding& folding : foldings) pins.emplace(concatenate('#', pins.size() + 1), folding);
    return simulate(layers, target);
  }

  static std::vector<int64_t> product_cycles(const Simulation& simulation) {
    std::vector<int64_t> cycles;
    for (const SimulatedLayer& layer : simulation.layers) {
      if (layer.macs > 0) cycles.push_back(layer.cycles);
    }
    return cycles;
  }

  static bool is_near_build(const Simulation& simulation, double luts, double brams) {
    const Resources total = simulation.build.value_or(FpgaBuild()).total;
    qInfo("%lld LUTs for %g, %g BRAMs for %g", qint64{total.luts}, luts, 0.5 * static_cast<double>(total.half_brams),
          brams);
    return std::abs(static_cast<double>(total.luts) / luts - 1) < 0.3 &&
           std::abs(static_cast<double>(total.half_brams) / (2 * brams) - 1) < 0.3;
  }

 private slots:
  void cnv_has_its_published_cycles_and_size() {
    const Simulation cnv = simulate(network_of("cnv"), open_target("fpga-finn-cnv"));
    QCOMPARE(product_cycles(cnv), std::vector<int64_t>({32400, 28224, 20736, 28800, 20736, 18432, 32768, 32768, 8192}));
    QCOMPARE(cnv.cycles, 32768);
    QVERIFY(is_near_build(cnv, 26'072, 124));
    QCOMPARE(verdict(cnv), "3051 fps, bound by MAC in dense6");
  }

  void cnv_at_two_bits_has_its_cycles_and_memory_but_too_few_luts() {
    std::vector<LayerWork> layers = network_of("cnv");
    for (LayerWork& layer : layers) {
      for (int* bits : {&layer.work.weights.bits, &layer.work.activations.bits}) *bits = std::max(*bits, 2);
      layer.work.result_bits = std::max<int64_t>(layer.work.result_bits, 2);
    }
    const Simulation cnv = folded(layers, {{8, 3}, {16, 16}, {8, 16}, {8, 16}, {4, 8}, {1, 8}, {1, 2}, {2, 2}, {4, 1}});
    QCOMPARE(product_cycles(cnv),
             std::vector<int64_t>({64800, 112896, 82944, 115200, 82944, 73728, 65536, 65536, 8192}));
    // The build takes 37,302 LUTs; docs/simulation.md states this shortfall.
    QVERIFY(is_near_build(cnv, 0.55 * 37'302, 140));
  }

  void lfc_has_its_published_cycles_and_size() {
    const Simulation lfc = folded(topology_of("a,1,1024,832\nb,1,1024,1024\nc,1,1024,1024\nd,1,64,1024", "binary"),
                                  {{32, 64}, {64, 32}, {32, 64}, {16, 8}});
    QCOMPARE(product_cycles(lfc), std::vector<int64_t>({416, 512, 512, 512}));
    QVERIFY(is_near_build(lfc, 28'360, 110));
  }

  void folding_fills_the_part_or_meets_a_rate() {
    const auto layers = network_of("cnv");
    const Target part = open_target("fpga-zu3eg");
    const Simulation fastest = simulate(layers, part);
    const FpgaBuild build = fastest.build.value_or(FpgaBuild());
    QVERIFY(build.shortage.empty());
    Resources total = build.infrastructure;
    for (const SimulatedLayer& layer : fastest.layers) total += layer.resources;
    QVERIFY(total == build.total);

    const auto for_rate = [&](double rate) {
      return simulate(
          layers, target_with("fpga-zu3eg", {concatenate("frames_per_second=", static_cast<int64_t>(rate)).c_str()}));
    };
    const Simulation modest = for_rate(500);
    QVERIFY(modest.frames_per_second >= 500 && modest.frames_per_second < 550 && modest.notes.empty());
    QVERIFY(modest.build.value_or(build).total.luts < total.luts / 2);
    QVERIFY(verdict(for_rate(1.5 * fastest.frames_per_second)).starts_with("Does not fit"));
    QVERIFY(for_rate(1e8).notes.at(0).starts_with("No folding reaches"));
  }

  void a_larger_part_is_never_slower() {
    const auto layers = network_of("cnv");
    int64_t cycles = INT64_MAX;
    for (int luts = 20'000; luts < 600'000; luts += luts / 4) {
      const Simulation simulation =
          simulate(layers, target_with("fpga-zu3eg", {"brams=103", concatenate("luts=", luts).c_str()}));
      QVERIFY(simulation.cycles <= cycles && simulation.build.value_or(FpgaBuild()).shortage.empty());
      cycles = simulation.cycles;
    }
  }

  void weights_that_overfill_the_part_are_named() {
    const Simulation simulation = simulate(topology_of("small,1,8,8\nlarge,1,2048,2048"), open_target("fpga-zynq7020"));
    QVERIFY(verdict(simulation).ends_with("BRAMs where 112 are usable, most for large"));
  }

  void a_float_lane_costs_a_multiplier_and_an_adder() {
    const auto layers = topology_of("a,1,1,2", "fp32");
    const Resources one = folded(layers, {{1, 1}}).layers[0].resources;
    const Resources two = folded(layers, {{1, 2}}).layers[0].resources;
    QCOMPARE(two.dsps - one.dsps, 2);
    QCOMPARE(two.flip_flops - one.flip_flops, 145 + 541);
    // The weights and the input buffer, both in LUTs, are twice as wide too.
    QCOMPARE(two.luts - one.luts, 139 + 401 + 2 * 16);
  }

  void the_line_buffer_follows_from_the_windows_offsets() {
    const StageMapping stage(topology_of("a,32,32,3,3,4,4,1").at(0).work);
    QCOMPARE(stage.span, 2 * 32 + 3);
    QCOMPARE(stage.taps[1].stride, 32);
    QCOMPARE(stage.positions[0].wrap, 30);
    QVERIFY(stage.buffer_pixels > stage.span && stage.buffer_pixels < 5 * 32);
  }

  void reloads_take_time_between_frames() {
    const auto layers = network_of(written("tanh.json", R"({"version": 1, "inputs": {"x": [1, 16]},
        "layers": [{"type": "dense", "outputs": 8, "activation": "tanh"}]})"),
                                   "int8");
    const Simulation reloading = simulate(layers, open_target("fpga-zynq7020"));
    const OffChipTraffic traffic = reloading.build.value_or(FpgaBuild()).traffic;
    QCOMPARE(std::tuple(traffic.streams, traffic.tables, traffic.scalars), std::tuple(16 + 8, 256, 2 * 8 * 4));
    QCOMPARE(reloading.cycles - simulate(layers, target_with("fpga-zynq7020", {"reloads=off"})).cycles, (256 + 64) / 8);
  }
};

LAYERSCOPE_TEST(FpgaTest)

}  // namespace layerscope::testing

#include "fpga_test.moc"
