#include "tests/simulate/networks.h"
#include "tests/support/random_targets/random_targets.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class TargetFileTest : public QObject {
  Q_OBJECT

 private slots:
  void targets_survive_saving() {
    const auto layers = topology_of("a=1,4,4,4\n\"b,\"\"2\",4,4,4");
    std::vector<Target> targets;
    for (const std::string& preset : target_presets()) targets.push_back(open_target(preset));
    for (unsigned seed = 0; seed < 20; ++seed)
      std::ranges::copy(RandomTargets(seed).for_layers(layers), std::back_inserter(targets));
    const std::string path = written("saved.json", "");
    for (const Target& target : targets) {
      save_target(target, path);
      QVERIFY(open_target(path) == target);
      QVERIFY(open_target(to_json(target)) == target);
    }
  }

  void names_give_sizes() {
    QCOMPARE(to_string(open_target("Systolic:12X14:IS")),
             "Systolic array, 12×14, input-stationary, stall-free, at 1000 MHz");
    QVERIFY(open_target("core-array") == open_target("core-array:16x16"));
    QCOMPARE(ddr_bytes_per_cycle(open_target("core-array:32")), 32);
  }

  void a_file_needs_only_what_differs() {
    const Target target = open_target(written("short.json",
                                              "\xEF\xBB\xBF"
                                              R"({ // mine
        "kind": "Core-Array", "Side": 8.0, "on_chip_bytes": "2 MiB", "partitioning": false, "pins": {"fc": [2, 4]}})"));
    const CoreArray expected{.side = 8, .on_chip_bytes = 2 << 20, .partitioning = false, .pins = {{"fc", {2, 4, 1}}}};
    QVERIFY(std::get<CoreArray>(target.design) == expected);
  }

  void impossible_targets_are_refused_by_name() {
    VERIFY_REFUSED(open_target("abacus"), "core-array:16");
    VERIFY_REFUSED(open_target("core-array:0"), "\"side\"");
    VERIFY_REFUSED(open_target("core-array:8x4"), "square");
    VERIFY_REFUSED(open_target("systolic:0x14:ws"), "\"rows\"");
    VERIFY_REFUSED(open_target("systolic:12x14:rs"), "os, ws, is");
    const auto open = [](const char* text) { return open_target(written("bad.json", text)); };
    VERIFY_REFUSED(open(R"({"side": 8})"), "bad.json: \"kind\" is missing");
    VERIFY_REFUSED(open(R"({"kind": "fpga", "version": 2})"), "version 2");
    VERIFY_REFUSED(open(R"({"kind": "fpga", "side": 8})"), "no setting \"side\"");
    VERIFY_REFUSED(open(R"({"kind": "fpga", "luts": 1.5})"), "whole number");
    VERIFY_REFUSED(open(R"({"kind": "fpga", "pins": {"fc": [0, 4]}})"), "\"fc\"");
    VERIFY_REFUSED(open(R"({"kind": "core-array", "pins": {"fc": [3, 1]}})"), "power of two");
    VERIFY_REFUSED(open(R"({"kind": "core-array", "on_chip_bytes": "9999999999999 GiB"})"), "on_chip_bytes");
    VERIFY_REFUSED(open(R"({"kind": "core-array", "on_chip_bytes": 1000})"), "two weight buffers");
  }
};

LAYERSCOPE_TEST(TargetFileTest)

}  // namespace layerscope::testing

#include "target_file_test.moc"
