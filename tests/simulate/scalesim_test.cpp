#include "engine/describe/rows.h"
#include "engine/simulate/mapping/systolic_mapping.h"
#include "tests/simulate/networks.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class ScaleSimTest : public QObject {
  Q_OBJECT

  static std::string data_file(const char* name) {
    return std::filesystem::path(__FILE__).parent_path() / "data" / name;
  }

 private slots:
  void every_recorded_run_agrees_but_for_two_quirks() {
    const auto layers = read_topology(data_file("scalesim_topology.csv"), parse_precision("int8")).layers;
    const std::vector<TextRow> runs = split_rows(read_file(data_file("scalesim_results.csv")));
    QCOMPARE(runs.size(), 480U);
    for (const TextRow& run : runs) {
      const Target target = open_target(run.cells[1]);
      const Simulation ours = simulate({&*std::ranges::find(layers, run.cells[0], &LayerWork::name), 1}, target);
      // SCALE-Sim gives the index of the last cycle, and counts R + C writes too many in each output-stationary fold.
      QCOMPARE(ours.compute_cycles - 1, std::stoll(run.cells[2]));
      QCOMPARE(ours.cycles, ours.compute_cycles);
      QCOMPARE(ours.input_reads, std::stoll(run.cells[3]));
      QCOMPARE(ours.filter_reads, std::stoll(run.cells[4]));
      const auto& array = std::get<SystolicArray>(target.design);
      const int64_t surplus = SystolicMapping(array, ours.layers[0].work).folds() * (array.rows + array.columns);
      QCOMPARE(ours.output_writes + (array.dataflow == Dataflow::OutputStationary ? surplus : 0),
               std::stoll(run.cells[5]));
    }
  }

  void small_buffers_and_a_slow_bus_stall_the_array() {
    const auto layers = topology_of("a, 256, 64, 64");
    const Simulation held = simulate(layers, target_with("systolic:16x16:ws", {"ddr_bytes_per_cycle=16"}));
    QCOMPARE(held.ddr_bits / 8, 256 * 64 + 64 * 64 + 256 * 64);
    const Simulation starved =
        simulate(layers, target_with("systolic:16x16:ws", {"ddr_bytes_per_cycle=4", "input_buffer_bytes=1KiB"}));
    QCOMPARE(starved.ddr_bits / 8, 4 * 256 * 64 + 64 * 64 + 256 * 64);
    QCOMPARE(starved.compute_cycles, held.compute_cycles);
    QVERIFY(starved.cycles > starved.ddr_bits / 32 && starved.bound == Activity::Ddr && held.bound == Activity::Mac);
  }

  void topologies_are_read_as_people_write_them() {
    const Workload clean = topology_of("a,12,10,3,2,4,8,2,\n").at(0).work;
    QCOMPARE(clean.positions(), 6 * 5);
    for (const char* text :
         {"\xEF\xBB\xBFLayer name, IFMAP Height, IFMAP Width, Filter Height, Filter Width, Channels, Num Filter, "
          "Strides,\r\n"
          "a, 12, 10, 3, 2, 4, 8, 2,#note\r\n\r\n",
          "My network;2024\n;;\nLAYER;ifmap height;ifmap width;filter height;filter width;channels;num filter;stride\n"
          "\"a\";12,0;10;3;2;4;8;2",
          "# sizes\na\t12.0\t1.0E+01\t3\t2\t4\t8\t2\tNPU\nTotal\t12\t10\t3\t2\t4\t8\t2",
          "Strides,Num Filter,Channels,Filter Width,Filter Height,IFMAP Width,IFMAP Height,Layer\r2,8,4,2,3,10,12,a\r",
          "Schicht,H,B,FH,FB,Kanäle,Filter,Schritt\na,12,10,3,2,4,8,2,1:1,"}) {
      const auto layers = topology_of(text);
      QVERIFY2(layers.size() == 1 && layers[0].name == "a" && layers[0].work == clean, text);
    }
    QVERIFY(topology_of("Layer,K,M,N,\nL0,4,2,3,").at(0).work == topology_of("L0,2,3,4").at(0).work);
    QCOMPARE(topology_of("DP_1,5,5,3,3,16,1,1").at(0).work.groups, 16);
    QCOMPARE(read_topology(written("sparse.csv", "a,5,5,3,3,2,6,1,2:4,\nblock two,\n"), {}).notes.size(), 2U);
  }

  void bad_topologies_are_refused_by_line() {
    VERIFY_REFUSED(topology_of("Layer,M,N,K\n"), "no layers");
    VERIFY_REFUSED(topology_of("Layer,M,N,K\n\nfc,1,1.000,3"), "line 3 (fc): N is \"1.000\"");
    VERIFY_REFUSED(topology_of("a,8,8,3,3,4,4,1\nb,8,8,3,3,4"), "line 2 (b): Num Filter is missing");
    VERIFY_REFUSED(topology_of("a,8,8,3,3,4,4,0"), "Strides");
    VERIFY_REFUSED(topology_of("a,2,8,3,3,4,4,1"), "larger than its input");
    VERIFY_REFUSED(topology_of("a,1000000000,1000000000,1000000000"), "limit");
  }

  void configurations_of_every_version_open() {
    const std::string sizes =
        "[architecture_presets]\r\nArrayHeight:  12\r\narraywidth = 14 ; wide\r\nDataflow : OS\r\n";
    const auto open = [](const std::string& text) { return open_target(written("scale.cfg", text)); };
    const Target old = open("[general]\nrun_name = \"eyeriss\"\n" + sizes + "IfmapSramSz: 108\nBandwidth: 10\n");
    QCOMPARE(old.name, "eyeriss");
    QVERIFY(old.design == target_with("systolic:12x14:os", {"input_buffer_bytes=108 KiB"}).design);
    QVERIFY(open(sizes + "FilterSramSzkB: 36\nBandwidth : 10\n[run_presets]\nInterfaceBandwidth: USER").design ==
            target_with("systolic:12x14:os", {"filter_buffer_bytes=36 KiB", "ddr_bytes_per_cycle=10"}).design);
    VERIFY_REFUSED(open("ArrayHeight: 4\nDataflow: ws"), "ArrayWidth is missing");
    VERIFY_REFUSED(open("ArrayHeight: 0\nArrayWidth: 4\nDataflow: ws"), "ArrayHeight cannot be 0");
    VERIFY_REFUSED(open(sizes + "ArrayHeight: 16"), "given twice");
    VERIFY_REFUSED(open(sizes + "SparsitySupport: True"), "sparsity");
  }
};

LAYERSCOPE_TEST(ScaleSimTest)

}  // namespace layerscope::testing

#include "scalesim_test.moc"
