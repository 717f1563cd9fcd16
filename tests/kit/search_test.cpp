#include "engine/platform/files.h"
#include "tests/cli/desk.h"
#include "tests/kit/setting.h"

namespace layerscope::testing {

class SearchTest : public QObject {
  Q_OBJECT

  static QStringList loaded_names(const Reply& reply) {
    QStringList names;
    for (const QJsonValue entry : reply.json()["plugins"].toArray()) {
      if (entry["loaded"].toBool()) names << entry["name"].toString();
    }
    return names;
  }

 private slots:
  void asks_the_named_file_then_the_users_folder_then_its_own() {
    const Desk desk;
    desk.write("data/layerscope/plugins/mine.so", read_file(EXAMPLE_PLUGIN));
    desk.write("named.so", read_file(TEST_PLUGIN));
    const Setting data("XDG_DATA_HOME", desk.path("data"));
    const Reply reply = desk.call("plugins --json --load-plugin named.so");
    QCOMPARE(loaded_names(reply).first(2), QStringList({"test", "example"}));
    QCOMPARE(loaded_names(reply).last(), "reference");
    QCOMPARE(reply.json()["plugins"][1]["operations"][0], "com.example.Shrink");
  }

  void never_looks_in_the_working_directory_or_beside_a_model() {
    const Desk desk;
    for (const char* folder :
         {"", "models/", "layerscope/plugins/", ".local/share/layerscope/plugins/", "lib/layerscope/"}) {
      desk.write(folder + std::string("example.so"), read_file(EXAMPLE_PLUGIN));
    }
    desk.write("models/new.json", R"({"version": 1, "inputs": {"x": [1, 4]},
                                      "layers": [{"type": "custom", "operation": "com.example.Shrink"}]})");
    for (const char* relative : {"", "."}) {
      const Setting data("XDG_DATA_HOME", relative);
      const Setting home("HOME", relative);
      VERIFY_FAILED(desk.call("profile models/new.json"), 1, "no loaded plugin defines");
    }
    VERIFY_SUCCEEDED(desk.call("profile models/new.json --runs 1 --load-plugin example.so"));
  }

  void a_broken_or_second_file_in_the_users_folder_is_listed_and_left_out() {
    const Desk desk;
    const std::string whole = read_file(EXAMPLE_PLUGIN);
    desk.write("data/layerscope/plugins/a.so", whole);
    desk.write("data/layerscope/plugins/b.so", whole);
    desk.write("data/layerscope/plugins/c.so", whole.substr(0, 5000));
    const Setting data("XDG_DATA_HOME", desk.path("data"));
    const QJsonValue plugins = desk.call("plugins --json").json()["plugins"];
    QCOMPARE(plugins[0]["loaded"], true);
    QVERIFY(plugins[1]["reason"].toString().contains("same name"));
    QVERIFY(plugins[2]["reason"].toString().contains("cut short"));
    VERIFY_SUCCEEDED(desk.call("profile small.json --runs 1"));
  }

  void refuses_a_named_file_that_is_no_plugin() {
    const Desk desk;
    desk.write("text.so", std::string(200, 'x'));
    VERIFY_FAILED(desk.call("profile small.json --load-plugin text.so"), 1, "text.so");
    VERIFY_FAILED(desk.call("plugins --check missing.so"), 1, "No such file");
    VERIFY_FAILED(desk.call("plugins --check colours"), 1, "not a file");
    VERIFY_FAILED(desk.call("plugins --check \"" BUILD_FOLDER "/lib/liblayerscope.so\""), 1, "layerscope_plugin");
  }

  void refuses_a_faulty_table_data() {
    QTest::addColumn<QString>("cause");
    QTest::newRow("old") << "built for plugin interface 1";
    QTest::newRow("unwilling") << "declined to start";
    QTest::newRow("impostor") << "name \"reference\" of a built-in plugin";
    QTest::newRow("no-run") << "lacks one of the functions";
    QTest::newRow("no-rule") << "no shape rule";
    QTest::newRow("no-domain") << "name is not like";
  }

  void refuses_a_faulty_table() {
    QFETCH(QString, cause);
    const Setting fault("TEST_PLUGIN_FAULT", QTest::currentDataTag());
    VERIFY_FAILED(Desk().call("plugins --load-plugin \"" TEST_PLUGIN "\""), 1, cause);
  }
};

LAYERSCOPE_TEST(SearchTest)

}  // namespace layerscope::testing

#include "search_test.moc"
