#include <algorithm>
#include <numeric>
#include <set>

#include "engine/graph/cost.h"
#include "engine/simulate/simulate.h"
#include "tests/support/sketch/sketch.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class CoreArrayTest : public QObject {
  Q_OBJECT

  static Simulation at(const Graph& graph, const std::string& precision, const CoreArray& target = core_array()) {
    return simulate(graph, std::vector(graph.layers.size(), parse_precision(precision)), target);
  }

  static Graph convolution(int64_t height, int64_t width, int64_t channels = 16) {
    Sketch s;
    s.output(s.convolve(s.input({1, channels, height, width}), channels));
    return s.graph;
  }

  static op::Recurrent lstm(Sketch& s, int64_t inputs, int64_t hidden) {
    return {op::Recurrent::Cell::Lstm, s.weights({4 * hidden, inputs}), s.weights({4 * hidden, hidden})};
  }

  static Graph every_kind(uint32_t seed) {
    Sketch s(seed);
    const int64_t channels = s.between(1, 40);
    ValueId y = s.convolve(s.input({s.between(1, 2), 3, s.between(2, 40), s.between(2, 40)}), channels);
    y = s.max_pool(s.batch_norm(s.relu(y), {2}));
    y = s.layer("lrn", op::Lrn{}, {s.convert(s.combine(op::Elementwise::Kind::Divide, y, y), Format::float16())});
    y = s.layer("interpolate", op::Interpolate{{{0, 0}, {0, 0, 0}}}, {y});
    y = s.layer("concat", op::Concat{1}, {y, s.pad(y, 1, 1, 0)});
    y = s.layer("reduce", op::Reduce{op::Reduce::Kind::Mean, 2, 3}, {y});
    y = s.dense(s.reshape(y, {s.graph.shape(y)[0], 1, 2 * channels + 1}), 8);
    const ValueId state = s.input({1, 5});
    y = s.layer("lstm", lstm(s, 8, 5), {y, state, state});
    y = s.layer("product", op::MatMul{}, {s.layer("norm", op::LayerNorm{2, 2}, {y}), s.input({5, 7})});
    s.output(s.layer("softmax", op::Softmax{2, 2}, {s.layer("gather", op::Gather{2}, {y, s.input({3})})}));
    return s.graph;
  }

  static void check_consistent(const ArrayUse& use, int side) {
    QCOMPARE(std::accumulate(use.cycles_by.begin(), use.cycles_by.end(), int64_t{0}), use.cycles);
    QCOMPARE(use.compute_cycles, use.cycles_of(Activity::Mac) + use.cycles_of(Activity::OtherCompute));
    QCOMPARE(std::ssize(use.core_busy), side * side);
    QVERIFY(std::ranges::all_of(use.core_busy, [](float busy) { return busy >= 0 && busy <= 1; }));
    QVERIFY(use.utilization >= 0 && use.utilization <= 1);
    const double mean = std::accumulate(use.core_busy.begin(), use.core_busy.end(), 0.0) / (side * side);
    QVERIFY(std::abs(mean - use.utilization) < 1e-6);
  }

 private slots:
  /// The example that docs/simulation.md works through.
  void counts_a_convolution() {
    const Simulation simulation = at(convolution(32, 32), "int8");
    QCOMPARE(simulation.cycles_of(Activity::Mac), 4 * 16 * (144 / 8));
    QCOMPARE(simulation.cycles_of(Activity::OtherCompute), 4 * 16);
    QCOMPARE(simulation.cycles_of(Activity::Neighbour), 4 * (8 * 16 * 8 / 32));
    QCOMPARE(simulation.cycles_of(Activity::OnChip), 2 * 16384 / 128);
    QCOMPARE(simulation.cycles, (2 * 16384 + 2304) / 16);
    QCOMPARE(simulation.frames_per_second, 1e9 / 2192);
  }

  void edge_tiles_idle_cores() {
    const Simulation simulation = at(convolution(20, 7), "int8");
    const std::vector<float>& busy = simulation.core_busy;
    QVERIFY(busy[0] > 0);
    QCOMPARE(busy[3 * 16 + 6], busy[0]);
    QCOMPARE(busy[4 * 16 + 6], busy[0] / 2);
    QCOMPARE(busy[7], 0.0F);
  }

  void precision_changes_cycles_and_utilisation() {
    const Graph graph = convolution(14, 14, 256);
    std::optional<Simulation> wider;
    for (const char* precision : {"fp32", "fp16", "fx16", "int8", "int4", "int2", "binary"}) {
      const Simulation simulation = at(graph, precision);
      QVERIFY2(!wider || simulation.cycles < wider->cycles, precision);
      QVERIFY2(!wider || simulation.utilization != wider->utilization, precision);
      wider = simulation;
    }
    QCOMPARE(at(graph, "w4a8").cycles_of(Activity::Mac), at(graph, "int8").cycles_of(Activity::Mac));
  }

  void a_narrow_broadcast_bus_stalls_the_cores() {
    CoreArray target = core_array();
    target.broadcast_bits = 32;
    const Graph graph = convolution(32, 32);
    const Simulation simulation = at(graph, "int8", target);
    QCOMPARE(simulation.cycles_of(Activity::Broadcast), simulation.cycles_of(Activity::Mac));
    QCOMPARE(at(graph, "w4a8", target).cycles_of(Activity::Broadcast), 0);
  }

  void a_classifier_spreads_over_the_cores_and_waits_for_its_weights() {
    Sketch s;
    s.output(s.dense(s.input({1, 512}), 1000));
    const Simulation simulation = at(s.graph, "int8");
    QVERIFY(simulation.core_busy.back() > 0);
    QCOMPARE(simulation.bound_by(), Activity::Ddr);
    QCOMPARE(simulation.cycles, (512 * 1000 + 512 + 1000 + 15) / 16);
  }

  void recurrent_weights_that_do_not_fit_stream_at_every_step() {
    Sketch s;
    const ValueId state = s.input({1, 64});
    s.output(s.layer("lstm", lstm(s, 64, 64), {s.input({10, 1, 64}), state, state}));
    CoreArray small = core_array();
    small.on_chip_bytes = 32768;
    const int64_t one_load = 4 * 64 * 128 / 16;
    QVERIFY(at(s.graph, "int8").cycles < 2 * one_load);
    QVERIFY(at(s.graph, "int8", small).cycles > 10 * one_load);
  }

  void every_kind_of_layer_adds_up_within_the_peak_rate() {
    for (uint32_t seed = 0; seed < 150; ++seed) {
      const Graph graph = every_kind(seed);
      const int side = 1 + static_cast<int>(seed % 33);
      const Simulation simulation = at(graph, "int8", core_array(side));
      check_consistent(simulation, side);
      std::set<size_t> kinds;
      for (size_t index = 0; index < graph.layers.size(); ++index) {
        const SimulatedLayer& layer = simulation.layers.at(index);
        check_consistent(layer, side);
        QCOMPARE(layer.cycles == 0, layer.name == "reshape");
        const double peak = 8.0 * side * side * static_cast<double>(layer.cycles);
        QVERIFY(static_cast<double>(cost_of(graph, graph.layers[index]).macs) <= peak * layer.utilization);
        kinds.insert(graph.layers[index].operation.index());
      }
      QCOMPARE(kinds.size(), std::variant_size_v<Operation>);
      QVERIFY(at(graph, "int4", core_array(side)).cycles <= simulation.cycles);
    }
  }

  void a_network_without_layers_takes_no_time() {
    const Simulation simulation = at({}, "int8");
    check_consistent(simulation, 16);
    QCOMPARE(simulation.frames_per_second, 0.0);
  }

  void reads_target_names() {
    QCOMPARE(parse_target("core-array").side, 16);
    QCOMPARE(parse_target("core-array:8").side, 8);
    QCOMPARE(parse_target("core-array:32x32").side, 32);
    VERIFY_REFUSED(parse_target("core-array:0"), "core-array:8, core-array:16, core-array:32");
  }

  void refuses_impossible_targets() {
    const Graph graph = convolution(4, 4);
    VERIFY_REFUSED(at(graph, "int8", core_array(0)), "cores a side");
    VERIFY_REFUSED(at(graph, "int8", {.ddr_bytes_per_cycle = 0}), "DDR bandwidth");
    VERIFY_REFUSED(at(graph, "int8", {.mac_rates = {.int8 = 1e-30}}), "Layer \"conv\"");
    VERIFY_REFUSED(simulate(graph, {}, core_array()), "0 precisions do not fit 1 layers");
  }
};

LAYERSCOPE_TEST(CoreArrayTest)

}  // namespace layerscope::testing

#include "core_array_test.moc"
