#include "engine/platform/files.h"
#include "tests/cli/desk.h"
#include "tests/kit/setting.h"

namespace layerscope::testing {

/// Installs this build, moves the installation, and uses it from outside the tree as the manual says.
class PackageTest : public QObject {
  Q_OBJECT

  Desk desk_;

  QString at(const std::string& name) const { return QString::fromStdString(desk_.path(name).string()); }

  Reply call(const QString& program, const QString& arguments) {
    desk_.program = program;
    return desk_.call(arguments);
  }

  /// Compiler messages go to standard output.
  Reply build(const QString& folder) {
    const Setting compiler("CXX", COMPILER);
    const Setting flags("CXXFLAGS", COMPILER_FLAGS " -Wall -Wextra -Werror");
    Reply reply = call(CMAKE_PROGRAM,
                       QString("-G Ninja -S %1 -B %1/build \"-DCMAKE_PREFIX_PATH=%2\"").arg(folder, at("moved here")));
    if (reply.status == 0) reply = call(CMAKE_PROGRAM, "--build " + folder + "/build --parallel 1");
    reply.errors += reply.out;
    return reply;
  }

  static std::string code_in(const std::string& page, const std::string& language) {
    const std::string text = read_file(SOURCE_FOLDER "/" + page);
    const size_t start = text.find('\n', text.find("```" + language + '\n')) + 1;
    return text.substr(start, text.find("```", start) - start);
  }

 private slots:
  void initTestCase() {
    for (const QString component : {"library", "cli"}) {
      VERIFY_SUCCEEDED(call(CMAKE_PROGRAM, "--install \"" BUILD_FOLDER "\" --prefix first --component " + component));
    }
    std::filesystem::rename(desk_.path("first"), desk_.path("moved here"));
  }

  void the_example_plugin_builds_and_shows_in_the_profile() {
    std::filesystem::copy(desk_.path("moved here/share/doc/layerscope/plugins/example"), desk_.path("example"));
    VERIFY_SUCCEEDED(build("example"));
    desk_.write("data/layerscope/plugins/example.so", read_file(desk_.path("example/build/example.so")));
    desk_.write("net.json", code_in("docs/plugins.md", "json"));
    const Setting data("XDG_DATA_HOME", desk_.path("data"));
    const QString cli = at("moved here/bin/layerscope-cli");
    const Reply profile = call(cli, "profile net.json --runs 1 --json");
    VERIFY_SUCCEEDED(profile);
    QCOMPARE(profile.layer("shrink")["kernel"], "example shrink");
    QCOMPARE(profile.layer("pick")["kernel"], "example gather along rows");
    QVERIFY(call(cli, "profile net.json --runs 1 --json --plugin cpu")
                .layer("pick")["kernel"]
                .toString()
                .startsWith("cpu"));
  }

  void the_manuals_programs_build_and_run_without_qt_or_opencv() {
    desk_.write("app/main.cpp", code_in("README.md", "cpp"));
    desk_.write("app/built.cpp", code_in("docs/library.md", "cpp"));
    desk_.write("app/CMakeLists.txt", code_in("docs/library.md", "cmake") + R"(
      add_executable(built built.cpp)
      target_link_libraries(built PRIVATE Layerscope::layerscope))");
    VERIFY_SUCCEEDED(build("app"));

    const Reply reply = call(at("app/build/app"), "\"moved here/share/layerscope/samples/digits/7-written.jpg\"");
    VERIFY_SUCCEEDED(reply);
    QVERIFY2(reply.out.startsWith("7 0.9"), qPrintable(reply.out));
    const Reply libraries = call("ldd", "app/build/app");
    QVERIFY(libraries.out.contains("moved here/lib/liblayerscope.so"));
    QVERIFY2(!libraries.out.contains("libQt") && !libraries.out.contains("opencv"), qPrintable(libraries.out));

    desk_.write_noise("conv1.npy", {16, 3, 3, 3});
    desk_.write_noise("conv1_bias.npy", {16});
    desk_.write_noise("conv2.npy", {16, 16, 3, 3});
    desk_.write_noise("samples.npy", {4, 3, 32, 32});
    desk_.write_noise("x.npy", {1, 3, 32, 32});
    VERIFY_SUCCEEDED(call(at("app/build/built"), ""));
    QCOMPARE(desk_.read_array("conv2_output.npy").shape, Shape({1, 16, 32, 32}));
  }
};

LAYERSCOPE_TEST(PackageTest)

}  // namespace layerscope::testing

#include "package_test.moc"
