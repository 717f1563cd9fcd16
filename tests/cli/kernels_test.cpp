#include <QScopeGuard>

#include "tests/cli/desk.h"

namespace layerscope::testing {

class KernelsTest : public QObject {
  Q_OBJECT

  /// For the programs that start while the result lives.
  static auto with_variable(const char* name, const std::string& value) {
    const auto restore = [name, before = qgetenv(name)] { before.isNull() ? qunsetenv(name) : qputenv(name, before); };
    qputenv(name, value.c_str());
    return qScopeGuard(restore);
  }

  static bool has_only_pocl(const Desk& desk) {
    const QJsonArray devices = desk.call("devices --json").json()["devices"].toArray();
    return devices.size() == 1 && devices[0]["driver"].toString().contains("Portable Computing Language");
  }

 private slots:
  void each_listed_kernel_is_timed_and_its_pin_selects_it() {
    const Desk desk;
    const QJsonArray kernels = desk.call("kernels small.json middle --json").layer("middle")["kernels"].toArray();
    QVERIFY(kernels.size() >= 2);
    int in_use = 0;
    for (const auto& entry : kernels) {
      const QJsonObject kernel = entry.toObject();
      in_use += kernel["in_use"].toBool() ? 1 : 0;
      QVERIFY(kernel["layer_ms"].toDouble() > 0 && kernel["network_ms"].toDouble() >= kernel["layer_ms"].toDouble());
      const Reply pinned = desk.call("profile small.json --runs 1 --json --kernel middle=" + kernel["pin"].toString());
      QCOMPARE(pinned.layer("middle")["kernel"].toString(), kernel["kernel"].toString());
    }
    QCOMPARE(in_use, 1);
  }

  void pins_are_saved_and_mistakes_are_named() {
    const Desk desk;
    VERIFY_SUCCEEDED(desk.call("profile small.json --runs 1 --kernel last=reference --save-recipe r.json"));
    const Reply loaded = desk.call("profile small.json --runs 1 --json --recipe r.json");
    QVERIFY(loaded.layer("last")["kernel"].toString().startsWith("reference"));
    VERIFY_FAILED(desk.call("kernels small.json muddle"), 1, "no layer muddle");
    VERIFY_FAILED(desk.call("profile small.json --kernel muddle=cpu"), 1, "no layer muddle");
    VERIFY_FAILED(desk.call("profile small.json --kernel last=quantum"), 1, "quantum");
    VERIFY_FAILED(desk.call("profile small.json --kernel last"), 2, "LAYER=KERNEL");
  }

  void without_a_driver_only_asking_for_a_device_fails() {
    const Desk desk;
    const auto no_drivers = with_variable("OCL_ICD_VENDORS", desk.path("vendors/none").parent_path().string());
    QCOMPARE(desk.call("devices --json").json()["devices"], QJsonArray());
    QCOMPARE(desk.call("devices small.json --json").json()["devices"][0]["default"], true);
    VERIFY_FAILED(desk.call("profile small.json --plugin opencl"), 1, "no driver");
    desk.write("r.json", R"({"kernels": {"middle": "opencl"}})");
    const Reply pinned = desk.call("profile small.json --runs 1 --json --recipe r.json");
    QVERIFY(pinned.layer("middle")["kernel"].toString().startsWith("cpu"));
    QVERIFY(pinned.errors.contains("no driver"));
  }

  void a_device_that_fails_to_compile_is_passed_over_unless_it_was_asked_for() {
    const Desk desk;
    if (!has_only_pocl(desk)) QSKIP("It takes PoCL to break a compiler");
    const auto no_programs = with_variable("XDG_CACHE_HOME", desk.path("cache").string());
    const auto broken = with_variable("POCL_EXTRA_BUILD_FLAGS", "-Dlocate=0");
    VERIFY_FAILED(desk.call("profile small.json --plugin opencl"), 1, "did not compile");
    const Reply pinned = desk.call("profile small.json --runs 1 --kernel middle=opencl");
    VERIFY_SUCCEEDED(pinned);
    QVERIFY(pinned.errors.contains("did not compile"));
    VERIFY_FAILED(desk.call("profile small.json --plugin opencl/7"), 1, "choose from: opencl/0");
  }

  void compiled_programs_are_kept_and_damaged_ones_made_again() {
    const Desk desk;
    if (!has_only_pocl(desk)) QSKIP("It takes PoCL to break a compiler");
    const auto own_cache = with_variable("XDG_CACHE_HOME", desk.path("cache").string());
    const auto is_on_device = [&] {
      const Reply reply = desk.call("profile small.json --runs 1 --json --kernel last=opencl");
      return reply.layer("last")["kernel"].toString().startsWith("opencl");
    };
    const auto is_without_compiling = [&] {
      const auto broken = with_variable("POCL_EXTRA_BUILD_FLAGS", "-Dlocate=0");
      return is_on_device();
    };
    QVERIFY(is_on_device());
    QVERIFY(is_without_compiling());
    for (const auto& entry : std::filesystem::directory_iterator(desk.path("cache/layerscope/opencl"))) {
      std::filesystem::resize_file(entry, entry.file_size() / 2);
    }
    QVERIFY(!is_without_compiling());
    QVERIFY(is_on_device());
    QVERIFY(is_without_compiling());
  }
};

LAYERSCOPE_TEST(KernelsTest)

}  // namespace layerscope::testing

#include "kernels_test.moc"
