#include <QCheckBox>
#include <QFile>
#include <QLineEdit>

#include "engine/workflow/recipe_file.h"
#include "gui/style/text.h"
#include "tests/gui/bench.h"

namespace layerscope::gui {

class ExportReportTest : public QObject {
  Q_OBJECT

  static QByteArray exported(Bench& bench, const QString& name, bool with_pictures) {
    const QString path = bench.folder.filePath(name);
    Bench::answer_dialog([&](QWidget& shown) {
      if (with_pictures) shown.findChild<QCheckBox*>("Include pictures")->click();
      shown.findChild<QLineEdit*>("fileNameEdit")->setText(path);
      QMetaObject::invokeMethod(&shown, "accept");
    });
    bench.find<QAction>("Export report")->trigger();
    QFile file(path);
    return Bench::wait_for([&] { return file.exists(); }) && file.open(QIODevice::ReadOnly) ? file.readAll() : "";
  }

 private slots:
  void pictures_need_their_tick_each_time() {
    Bench bench;
    QVERIFY(exported(bench, "with.html", true).contains("<img"));
    const QByteArray without = exported(bench, "without.html", false);
    QVERIFY(without.contains("conv3") && !without.contains("<img"));
  }

  void compares_with_the_pinned_baseline_and_gives_the_command() {
    Bench bench;
    bench.workbench.set_baseline(baseline_of(bench.now(), nullptr));
    bench.workbench.set_network_precision(parse_precision("int8"));
    QVERIFY(bench.settles());
    const QByteArray page = exported(bench, "a.html", false);
    QVERIFY(page.contains("The baseline is digits"));
    QVERIFY(page.contains("layerscope-cli report digits --precision int8 --threads 1"));
    bench.workbench.set_precision({2}, parse_precision("w4a4"));
    QVERIFY(bench.settles());
    QVERIFY(exported(bench, "b.json", false).contains("--recipe b.json.recipe.json"));
    QVERIFY(load_recipe(to_path(bench.folder.filePath("b.json.recipe.json")), *bench.now().model).recipe.layers ==
            bench.now().plan->recipe.layers);
    QVERIFY(exported(bench, "c.pdf", true).startsWith("%PDF"));
  }

  void the_command_needs_a_recipe_for_ranges_of_ones_own() {
    Bench bench;
    bench.workbench.calibrate_on(Bench::sample("digits"));
    bench.workbench.set_network_precision(parse_precision("int8"));
    QVERIFY(bench.settles());
    QVERIFY(exported(bench, "a.json", false).contains("report digits --recipe a.json.recipe.json"));
  }

  void the_command_has_the_preprocessing_that_a_recipe_brought() {
    Bench bench;
    const QString recipe = bench.folder.filePath("recipe.json");
    bench.type("Crop fraction", "0.9");
    QVERIFY(bench.settles());
    bench.workbench.save_recipe(recipe);
    QVERIFY(bench.settles());
    bool is_open = false;
    bench.workbench.open_model({.model = "digits", .recipe = recipe.toStdString()}, [&] { is_open = true; });
    QVERIFY(Bench::wait_for([&] { return is_open; }) && bench.settles());
    QVERIFY(exported(bench, "a.json", false).contains("report digits --crop 0.9 --threads 1"));
  }

  void holds_the_accuracy_only_of_the_recipe_that_runs() {
    Bench bench;
    bench.workbench.set_scores({bench.now().plan->recipe, bench.now().model, "scored", {.images = 8, .top1 = 62.5}});
    const QByteArray scored = exported(bench, "a.html", false);
    QVERIFY(scored.contains("Top-1 is 62.50% on 8") && scored.contains("--images scored"));
    bench.workbench.set_network_precision(parse_precision("fp16"));
    QVERIFY(bench.settles());
    QVERIFY(!exported(bench, "b.html", false).contains("Top-1"));
  }
};

LAYERSCOPE_TEST(ExportReportTest)

}  // namespace layerscope::gui

#include "report_test.moc"
