#include "engine/simulate/sweep.h"
#include "tests/simulate/networks.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class CoreArrayTest : public QObject {
  Q_OBJECT

 private slots:
  /// The example of docs/simulation.md.
  void a_convolution_costs_what_is_worked_out_by_hand() {
    const Simulation simulation =
        simulate(topology_of("conv, 34, 34, 3, 3, 16, 16, 1"), target_with("core-array:16", {"partitioning=off"}));
    QCOMPARE(simulation.cycles_of(Activity::Mac), 4 * 16 * 144 / 8);
    QCOMPARE(simulation.cycles_of(Activity::OtherCompute), 4 * 16);
    QCOMPARE(simulation.cycles_of(Activity::Neighbour), 4 * 4 * 8);
    QCOMPARE(simulation.cycles_of(Activity::OnChip), 4 * (41 + 32));
    QCOMPARE(simulation.cycles_of(Activity::Predication), 0);
    QCOMPARE(simulation.cycles_of(Activity::Ddr), 724 + 3 * (580 - 409));
    QCOMPARE(verdict(simulation), "348068 fps, bound by DDR in conv");
  }

  void partitions_fill_the_array_with_a_small_map() {
    const auto layers = topology_of("small, 9, 9, 3, 3, 256, 256, 1");
    const Simulation plain =
        simulate(layers, target_with("core-array:16", {"partitioning=off", "ddr_bytes_per_cycle=512"}));
    QCOMPARE(std::ranges::count(core_map(plain).busy, 0), 256 - 49);

    Target target = target_with("core-array:16", {"ddr_bytes_per_cycle=512"});
    const Simulation split = simulate(layers, target);
    QCOMPARE(split.layers[0].unpartitioned_cycles, plain.cycles);
    QVERIFY(3 * split.cycles < plain.cycles);

    assign_pin(target, "small=2x2x4");
    assign_pin(target, "absent=1x1");
    const Simulation pinned = simulate(layers, target);
    QCOMPARE(mapping_text(target, pinned.layers[0]), "2×2, reducing 4 (pinned)");
    QCOMPARE(std::ranges::count(core_map(pinned).busy, 0), 256 - 4 * 49);
    QVERIFY(pinned.cycles >= split.cycles);
    QVERIFY(pinned.notes.size() == 1 && pinned.notes[0].find("absent") != std::string::npos);
  }

  void chosen_partitions_are_about_the_best_of_all() {
    for (const char* precision : {"fp32", "int8"}) {
      for (const char* network : {"resnet18", "mobilenetv2"}) {
        const auto layers = network_of(network, precision);
        const Simulation chosen = simulate(layers, open_target("core-array:16"));
        std::vector<int64_t> fewest(layers.size(), INT64_MAX);
        for (int64_t rows = 1; rows <= 16; rows *= 2) {
          for (int64_t columns = 1; columns <= 16; columns *= 2) {
            for (int64_t reducing = 1; reducing <= rows * columns; reducing *= 2) {
              Target target = chosen.target;
              for (const LayerWork& layer : layers) pin_layer(target, layer.name, std::array{rows, columns, reducing});
              std::ranges::transform(
                  fewest, simulate(layers, target).layers, fewest.begin(),
                  [](int64_t best, const SimulatedLayer& layer) { return std::min(best, layer.cycles); });
            }
          }
        }
        QVERIFY2(100 * chosen.cycles <= 101 * sum_of(fewest),
                 concatenate(network, precision, ' ', chosen.cycles, ' ', sum_of(fewest)).c_str());
      }
    }
  }

  void a_window_wider_than_the_ring_is_loaded_tap_by_tap() {
    const auto layers = topology_of("wide, 22, 22, 7, 7, 8, 8, 1");
    const auto with_border = [&](const char* border) {
      return simulate(layers, target_with("core-array", {"partitioning=off", border}));
    };
    QCOMPARE(with_border("border=3").input_reads, 22 * 22 * 8);
    QCOMPARE(with_border("border=2").input_reads, 49 * 16 * 16 * 8);
    QCOMPARE(with_border("border=2").cycles_of(Activity::Neighbour), 0);
  }

  void a_wide_lstm_streams_its_weights_at_every_step() {
    const auto layers = network_of(
        written("lstm.json",
                R"({"version": 1, "inputs": {"x": [1, 10, 128]}, "layers": [{"type": "lstm", "outputs": 128}]})"),
        "int8");
    constexpr int64_t kWeightBits = 4 * 128 * 256 * 8;
    const auto loads = [&](const char* memory) {
      const Simulation simulation = simulate(layers, target_with("core-array", {"weight_buffer_bytes=8 KiB", memory}));
      return std::ranges::max(simulation.layers, {}, &SimulatedLayer::macs).ddr_bits / kWeightBits;
    };
    QCOMPARE(loads("on_chip_bytes=1 MiB"), 1);
    QCOMPARE(loads("on_chip_bytes=64 KiB"), 10);
  }

  void narrower_numbers_are_faster_and_cheaper_on_every_preset() {
    const auto wide = network_of("digits");
    const auto narrow = network_of("digits", "int4");
    for (const std::string& preset : target_presets()) {
      const Simulation slow = simulate(wide, open_target(preset));
      const Simulation fast = simulate(narrow, open_target(preset));
      QVERIFY2(fast.cycles <= slow.cycles && fast.energy.total() < slow.energy.total() / 4, preset.c_str());
    }
  }

  void a_layer_that_cannot_fit_is_refused_by_name() {
    const auto layers = topology_of("first, 8, 8, 1, 1, 3, 4, 1\nlarge, 20, 20, 11, 11, 3, 4, 1");
    VERIFY_REFUSED(simulate(layers, target_with("core-array", {"weight_buffer_bytes=100"})), "\"large\" cannot fit");
    VERIFY_REFUSED(simulate(layers, target_with("core-array", {"local_bytes=4"})), "local_bytes");
    VERIFY_REFUSED(simulate(layers, {.design = CoreArray{.side = 0}}), "\"side\"");
  }

  void a_sweep_is_every_combination_and_survives_impossible_ones() {
    const auto layers = network_of("digits", "int8");
    const Target target = open_target("core-array");
    const std::vector axes{parse_sweep_axis(target, "side=8,32"),
                           parse_sweep_axis(target, "on_chip_bytes=1KiB, 1 MiB")};
    const std::vector<SweepPoint> points = sweep(layers, target, axes);
    QCOMPARE(points.size(), 4U);
    QVERIFY(!points[2].fits && points[2].verdict.find("weight buffers") != std::string::npos);
    QCOMPARE(points[3].cycles, simulate(layers, target_with("core-array", {"side=32", "on_chip_bytes=1MiB"})).cycles);
    QCOMPARE(sweep_around(target, "side", 1).values, std::vector<int64_t>({8, 16, 32}));
    VERIFY_REFUSED(parse_sweep_axis(target, "side=8,0"), "not 0");
    VERIFY_REFUSED(parse_sweep_axis(target, "side"), "KEY=");
  }
};

LAYERSCOPE_TEST(CoreArrayTest)

}  // namespace layerscope::testing

#include "core_array_test.moc"
