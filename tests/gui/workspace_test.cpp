#include <QDir>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QStandardPaths>

#include "engine/platform/files.h"
#include "engine/platform/locations.h"
#include "engine/simulate/target_file.h"
#include "gui/state/recent.h"
#include "gui/style/text.h"
#include "tests/gui/bench.h"

namespace layerscope::gui {

class WorkspaceTest : public QObject {
  Q_OBJECT

  static void answer_with(QMessageBox::StandardButton button) {
    Bench::answer_dialog([button](QWidget& dialog) { dynamic_cast<QMessageBox&>(dialog).button(button)->click(); });
  }

  static Recipe tune(Bench& bench) {
    bench.workbench.set_precision({2, 3}, parse_precision("w4a8"));
    return bench.settles() ? bench.now().plan->recipe : Recipe();
  }

  static Workspace saved_workspace(Bench& bench) {
    const QString path = bench.folder.filePath("saved.layerscope");
    bench.window.workspaces().save(path);
    bench.window.workspaces().finish_saving();
    return read_workspace(path);
  }

  static bool has_automatic_copy_of_unsaved_tuning() {
    const QString path =
        QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/last-session.layerscope";
    return QFile::exists(path) && read_workspace(path).unsaved;
  }

 private slots:
  void init() { Bench::forget_sessions(); }

  void survives_moving_the_folder() {
    const QTemporaryDir root;
    QDir(root.path()).mkpath("old/networks");
    QDir(root.path()).mkpath("old/models");
    for (const QString file : {"networks/digits.json", "models/digits.safetensors"}) {
      QFile::copy(from_utf8(resource_directory().string()) + '/' + file, root.filePath("old/" + file));
    }
    QFile::copy(Bench::sample("digits/3-written.jpg"), root.filePath("old/three.jpg"));
    Snapshot saved;
    std::optional<Baseline> baseline;
    {
      Bench bench(root.filePath("old/networks/digits.json"), root.filePath("old/three.jpg"));
      bench.find<QAction>("Pin baseline")->trigger();
      bench.type("Crop fraction", "0.9");
      tune(bench);
      bench.workbench.select({4, 1});
      bench.workbench.set_target("systolic:8x8:ws");
      bench.window.layouts().show_task(Task::Tune);
      Bench::answer_path(root.filePath("old/work"));
      bench.find<QAction>("Save workspace")->trigger();
      bench.window.workspaces().finish_saving();
      bench.find<QAction>("Save workspace")->trigger();
      bench.window.workspaces().finish_saving();
      QVERIFY(!bench.workbench.has_unsaved_tuning());
      QCOMPARE(QDir(root.filePath("old/work.layerscope.data")).entryList(QDir::Dirs | QDir::NoDotAndDotDot).size(), 1);
      saved = bench.now();
      baseline = bench.workbench.baseline();
    }
    QVERIFY(QDir(root.path()).rename("old", "new"));

    Bench bench(root.filePath("new/work.layerscope"), {});
    QVERIFY(Bench::wait_for([&] { return bench.now().source.kind == SourceKind::Image; }) && bench.settles());
    QVERIFY(bench.now().plan->recipe.layers == saved.plan->recipe.layers);
    QCOMPARE(bench.now().model->preprocessing.crop_fraction, 0.9);
    QVERIFY(bench.now().top == saved.top);
    QCOMPARE(bench.workbench.selection(), (std::vector{4, 1}));
    QCOMPARE(bench.workbench.target(), "systolic:8x8:ws");
    QVERIFY(baseline && bench.workbench.baseline() == baseline);
    QCOMPARE(bench.window.layouts().task(), Task::Tune);
    QVERIFY(!bench.workbench.has_unsaved_tuning());
  }

  void keeps_edits_of_lent_preprocessing() {
    const QTemporaryDir root;
    const QString path = root.filePath("work.layerscope");
    {
      Bench bench("");
      bench.workbench.open_model({.model = "digits", .preprocess_like = "digits-binary"});
      QVERIFY(Bench::wait_for([&] { return !bench.workbench.model_options().preprocess_like.empty(); }));
      bench.type("Crop fraction", "0.9");
      QVERIFY(tune(bench).calibration);
      bench.window.workspaces().save(path);
      bench.window.workspaces().finish_saving();
    }
    const Bench bench(path, {});
    QCOMPARE(bench.workbench.model_options().preprocess_like, "digits-binary");
    QCOMPARE(bench.now().model->preprocessing.crop_fraction, 0.9);
  }

  void restores_unsaved_tuning_after_a_crash() {
    Recipe recipe;
    {
      Bench never_closed;
      recipe = tune(never_closed);
      QVERIFY(Bench::wait_for(has_automatic_copy_of_unsaved_tuning));
    }
    Bench bench({}, {});
    QVERIFY(bench.settles());
    QVERIFY(!recipe.layers.empty() && bench.now().plan->recipe.layers == recipe.layers);
    QVERIFY(bench.workbench.has_unsaved_tuning());
    QVERIFY(bench.message().contains("unsaved tuning"));
  }

  void keeps_that_tuning_when_another_model_is_asked_for() {
    {
      Bench never_closed;
      tune(never_closed);
      QVERIFY(Bench::wait_for(has_automatic_copy_of_unsaved_tuning));
    }
    Bench bench("digits-binary");
    QVERIFY(bench.message().contains("Recent workspaces"));
    bench.window.open_workspace(recent(Recent::Workspaces).value(0));
    QVERIFY(bench.settles());
    QCOMPARE(bench.now().plan->recipe.layers.size(), 2);
  }

  void asks_before_tuning_is_lost() {
    Bench bench;
    tune(bench);
    answer_with(QMessageBox::Cancel);
    QVERIFY(!bench.window.close());
    answer_with(QMessageBox::Cancel);
    bench.window.open_model({.model = "digits-binary"});
    QVERIFY(bench.settles());
    QCOMPARE(bench.workbench.model_options().model, "digits");

    answer_with(QMessageBox::Discard);
    QVERIFY(bench.window.close());
    QVERIFY(!has_automatic_copy_of_unsaved_tuning());
  }

  void goes_on_with_the_model_that_was_picked_last() {
    {
      Bench bench;
      Bench::answer_dialog([](QWidget& picker) {
        auto* name = picker.findChild<QLineEdit*>("Model name");
        QTest::keyClicks(name, "digits-b");
        QTest::keyClick(name, Qt::Key_Return);
      });
      bench.find<QAction>("Choose model")->trigger();
      QVERIFY(bench.settles());
      QCOMPARE(recent(Recent::Models), (QStringList{"digits-binary", "digits"}));
      QVERIFY(bench.window.close());
    }
    Bench bench({}, {});
    QVERIFY(bench.settles());
    QCOMPARE(bench.workbench.model_options().model, "digits-binary");
  }

  void takes_a_dropped_recipe() {
    Bench bench;
    const Recipe recipe = tune(bench);
    bench.workbench.save_recipe(bench.folder.filePath("recipe.json"));
    QVERIFY(bench.settles());
    bench.workbench.set_network_precision({});
    bench.drop({bench.folder.filePath("recipe.json")});
    QVERIFY(bench.settles());
    QVERIFY(bench.now().plan->recipe.layers == recipe.layers && !bench.workbench.has_unsaved_tuning());
  }

  void takes_dropped_labels_and_keeps_the_tuning() {
    Bench bench("digits", Bench::sample("digits/3-written.jpg"));
    const Recipe recipe = tune(bench);
    const QString path = bench.folder.filePath("names.txt");
    write_file(to_path(path), "zero\none\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n");
    bench.drop({path});
    QVERIFY(Bench::wait_for([&] { return bench.now().top[0].label == "three"; }) && bench.settles());
    QVERIFY(bench.now().plan->recipe == recipe && bench.workbench.has_unsaved_tuning());
    bench.workbench.undo();
    QVERIFY(bench.settles() && bench.now().plan->recipe.layers.empty());
    QCOMPARE(bench.now().top[0].label, "three");
  }

  void gives_labels_to_the_model_that_is_dropped_with_them() {
    Bench bench("digits-binary");
    const QString labels = bench.folder.filePath("names.csv");
    write_file(to_path(labels), "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n");
    const QString resources = from_utf8(resource_directory().string());
    bench.drop({resources + "/models/digits.safetensors", resources + "/networks/digits.json", labels});
    QVERIFY(bench.settles());
    QCOMPARE(bench.now().model->name, "digits");
    QCOMPARE(bench.now().model->labels.at(2), "c");
  }

  void keeps_tuning_that_was_done_while_a_model_loaded() {
    Bench bench;
    bench.window.open_model({.model = "digits-binary"});
    QCOMPARE(tune(bench).layers.size(), 2);
    QCOMPARE(bench.workbench.model_options().model, "digits");
    QVERIFY(bench.message().contains("digits-binary is ready"));
  }

  void asks_before_an_edited_target_is_lost() {
    Bench bench;
    bench.workbench.set_target(from_utf8(to_json(open_target("systolic:8x8:ws"))));
    bench.window.open_model({.model = "digits-binary"});
    QVERIFY(bench.settles() && bench.window.windowTitle().startsWith("• digits-binary"));
    answer_with(QMessageBox::Cancel);
    QVERIFY(!bench.window.close());
    saved_workspace(bench);
    QVERIFY(bench.window.close());
  }

  void keeps_a_source_that_is_out_of_reach() {
    Bench bench;
    const QString path = bench.folder.filePath("old.layerscope");
    write_workspace(path, {.options = {.model = "digits"}, .source = "/unmounted/a.mp4"}, bench.workbench.setup());
    bench.window.open_workspace(path);
    QVERIFY(Bench::wait_for([&] { return bench.message().contains("a.mp4"); }) && bench.settles());
    QCOMPARE(saved_workspace(bench).source, "/unmounted/a.mp4");
    bench.workbench.open_source(kSampleDigits);
    QCOMPARE(saved_workspace(bench).source, "");
  }

  void a_folder_does_not_take_the_place_of_a_bundled_model() {
    Bench bench;
    const auto go_back = qScopeGuard([before = QDir::currentPath()] { QDir::setCurrent(before); });
    QVERIFY(QDir::setCurrent(bench.folder.path()) && QDir().mkdir("digits"));
    QCOMPARE(saved_workspace(bench).options.model, "digits");
  }

  void a_broken_baseline_does_not_come_back_exact() {
    Bench bench;
    for (const double sqnr_db : {qInf(), -qInf(), qQNaN()}) {
      bench.workbench.set_baseline(Baseline{.sqnr_db = sqnr_db});
      QCOMPARE(saved_workspace(bench).baseline.value().sqnr_db == qInf(), sqnr_db > 0);
    }
  }

  void stays_open_when_saving_fails() {
    Bench bench;
    tune(bench);
    const QString path = bench.folder.filePath("work.layerscope");
    write_file(to_path(path + ".data"), "in the way");
    Bench::answer_dialog([path](QWidget& dialog) {
      Bench::answer_path(path);
      dynamic_cast<QMessageBox&>(dialog).button(QMessageBox::Save)->click();
    });
    QVERIFY(!bench.window.close());
    QVERIFY2(bench.message().contains("Cannot write"), qPrintable(bench.message()));
    QVERIFY(!QFile::exists(path));
  }

  void stores_no_credentials() {
    Bench bench;
    const QString url = "rtsp://user:secret@camera.invalid/live?token=secret";
    const QString path = bench.folder.filePath("work.layerscope");
    write_workspace(path, {.options = {.model = "digits"}, .source = url}, bench.workbench.setup());
    remember(Recent::Sources, url);
    QCOMPARE(read_workspace(path).source, "rtsp://camera.invalid/live");
    QCOMPARE(recent(Recent::Sources), QStringList{"rtsp://camera.invalid/live"});
  }

  void names_what_is_wrong_with_a_workspace() {
    const QTemporaryDir folder;
    const auto read = [path = folder.filePath("work.layerscope")](const char* text) {
      write_file(to_path(path), text);
      return read_workspace(path);
    };
    VERIFY_REFUSED(read_workspace(folder.filePath("absent.layerscope")), "No such file");
    VERIFY_REFUSED(read(R"({"version": 1, "model")"), "damaged");
    VERIFY_REFUSED(read(R"({"version": 2, "model": "digits"})"), "newer");
    VERIFY_REFUSED(read("[]"), "no workspace");
    QCOMPARE(read("\xef\xbb\xbf{\"version\": 1,\r\n \"model\": \"digits\"}\r\n").options.model, "digits");
  }
};

LAYERSCOPE_TEST(WorkspaceTest)

}  // namespace layerscope::gui

#include "workspace_test.moc"
