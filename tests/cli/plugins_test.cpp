#include "engine/platform/locations.h"
#include "engine/platform/machine.h"
#include "tests/cli/desk.h"

namespace layerscope::testing {

class PluginsTest : public QObject {
  Q_OBJECT

  /// An installation of the program and the reference plugin alone, in the desk's folder.
  static void install(Desk& desk) {
    std::filesystem::copy_file(desk.program.toStdString(), desk.path("bin/layerscope-cli"));
    std::filesystem::copy_file(plugin_directory() / "layerscope-reference.so",
                               desk.path("lib/layerscope/layerscope-reference.so"));
    desk.program = QString::fromStdString(desk.path("bin/layerscope-cli"));
  }

 private slots:
  void lists_what_loaded_and_why_the_rest_did_not() {
    Desk desk;
    install(desk);
    desk.write("lib/layerscope/broken.so", "no library");
    desk.write("lib/layerscope/layerscope-cpu-vax.so", "never opened");
    desk.write("stray.so", "in the working directory");
    const QJsonArray plugins = desk.call("plugins --json").json()["plugins"].toArray();
    QCOMPARE(plugins.size(), 3);
    QVERIFY(plugins[0]["reason"].toString().contains("broken.so: file too short"));
    QVERIFY(plugins[1]["reason"].toString().contains("instruction set vax"));
    QCOMPARE(plugins[1]["loaded"], false);
    QCOMPARE(plugins[2]["name"], "reference");
    desk.write_noise("x.npy", {1, 3, 8, 8});
    VERIFY_SUCCEEDED(desk.call("run colours.json --input x.npy --out out"));
  }

  /// As when the OpenCL loader is missing.
  void an_opencl_plugin_that_does_not_load_matters_only_when_it_is_asked_for() {
    Desk desk;
    install(desk);
    desk.write("lib/layerscope/layerscope-opencl.so", "no library");
    desk.write_noise("x.npy", {1, 3, 8, 8});
    VERIFY_SUCCEEDED(desk.call("run colours.json --input x.npy --out out"));
    VERIFY_SUCCEEDED(desk.call("devices"));
    VERIFY_FAILED(desk.call("run colours.json --input x.npy --out out --plugin opencl"), 1, "did not load");
  }

  void a_broken_plugin_of_our_own_is_never_passed_over() {
    Desk desk;
    install(desk);
    desk.write("lib/layerscope/layerscope-cpu-" + supported_instruction_sets().front() + ".so", "no library");
    desk.write_noise("x.npy", {1, 3, 8, 8});
    VERIFY_FAILED(desk.call("run colours.json --input x.npy --out out"), 1, "file too short");
    QVERIFY(desk.call("plugins").out.contains("not loaded"));
  }
};

LAYERSCOPE_TEST(PluginsTest)

}  // namespace layerscope::testing

#include "plugins_test.moc"
