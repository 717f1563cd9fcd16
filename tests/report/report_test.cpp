#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>
#include <cmath>

#include "engine/execute/executor.h"
#include "engine/plan/planner.h"
#include "engine/platform/files.h"
#include "engine/report/report.h"
#include "engine/simulate/simulate.h"
#include "tests/support/sketch/sketch.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class ReportTest : public QObject {
  Q_OBJECT

  /// Two fused convolutions between conversions, then a reshape that costs nothing.
  static Plan fused_plan() {
    Sketch s;
    s.output(s.reshape(s.convolve(s.convolve(s.input({1, 2, 4, 4}), 3), 1), {1, 16}));
    return {.model = s.model(),
            .layers = {{.weight_bytes = 54, .step = 1}, {.weight_bytes = 27, .step = 1}, {}},
            .steps = {{.name = "in", .precision = "fp32 → int8"},
                      {.name = "block", .layers = {0, 1}, .kernel = "pair", .macs = 1296, .resident_bytes = 128},
                      {.name = "out", .next_layer = 3}}};
  }

  static Timings fused_timings() { return {{7, 9, 20}, {{1, 2, 20}, {4, 5, 20}, {2, 3, 20}}}; }

  static Report fused_report() {
    const Plan plan = fused_plan();
    Report report = make_report(plan, fused_timings(), std::vector<double>{INFINITY, 31.25, NAN});
    report.top = {{3, "tabby", 0.75}};
    report.simulation = simulate(plan, {.design = CoreArray{.side = 8}});
    return report;
  }

  static QJsonDocument parsed(const std::string& json) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(json));
  }

 private slots:
  void layer_rows_hold_each_time_once() {
    QStringList names;
    double total_ms = 0;
    const std::vector<Row> rows = layer_rows(fused_plan(), fused_timings());
    for (const Row& row : rows) {
      names << QString::fromStdString(row.name);
      total_ms += row.latency.median_ms;
    }
    QCOMPARE(names.join(' '), "in conv conv_2 reshape out");
    QCOMPARE(total_ms, 7.0);
    QCOMPARE(rows[1].macs, 3 * 2 * 9 * 16);
    QCOMPARE(rows[2].timed_with, "conv");
  }

  void a_step_row_names_its_sources() {
    const Row block = fused_report().steps.at(1);
    QCOMPARE(block.sources, (std::vector<std::string>{"conv", "conv_2"}));
    QCOMPARE(block.weight_bytes, 81);
    QCOMPARE(block.shape, (Shape{1, 1, 4, 4}));
    QCOMPARE(block.sqnr_db, std::optional(31.25));
  }

  void rows_of_a_real_run_add_up_to_its_time() {
    Planner planner(fused_plan().model, {.threads = 1});
    Executor executor(planner.plan());
    executor.run();
    TimingLog log(1);
    log.record(executor.step_ms(), executor.run_ms());
    const Report report = make_report(executor.plan(), log.timings());
    double total_ms = 0;
    for (const Row& row : report.layers) total_ms += row.latency.median_ms;
    QCOMPARE(total_ms, report.latency.median_ms);
  }

  void json_has_the_documented_keys() {
    const QJsonDocument json = parsed(to_json(fused_report()));
    QCOMPARE(json["version"].toInt(), 1);
    QCOMPARE(json["latency_ms"]["median"].toDouble(), 7.0);
    QCOMPARE(json["latency_ms"]["p95"].toDouble(), 9.0);
    QCOMPARE(json["macs"].toInt(), 1296);
    QCOMPARE(json["top"][0]["label"].toString(), "tabby");
    const QJsonValue first = json["layers"][1];
    QCOMPARE(first["precision"].toString(), "fp32");
    QCOMPARE(first["kernel"].toString(), "pair");
    QCOMPARE(first["median_ms"].toDouble(), 4.0);
    QVERIFY(first["sqnr_db"].isNull() && first["exact"].toBool());
    QCOMPARE(json["layers"][2]["sqnr_db"].toDouble(), 31.25);
    QVERIFY(json["layers"][3]["sqnr_db"].isUndefined());
  }

  void json_keeps_the_simulation_apart() {
    const Report report = fused_report();
    const Simulation simulation = report.simulation.value_or(Simulation());
    QVERIFY(parsed(to_json(report))["layers"][1]["cycles"].isUndefined());
    QCOMPARE(parsed(to_json(report))["simulation"]["cycles"].toInteger(), simulation.cycles);
    const QJsonValue layer = parsed(to_json(simulation))["layers"][0];
    QCOMPARE(layer["compute_cycles"].toInteger(), simulation.layers.at(0).compute_cycles);
    QCOMPARE(layer["utilization"].toDouble(), 100 * simulation.layers[0].utilization);
  }

  void names_stay_text() {
    Report report = fused_report();
    const std::string name = "<b>\"R&D\" {0} \xff";
    report.model = report.layers[1].name = report.layers[1].sources[0] = report.top[0].label = name;
    const QString page = QString::fromStdString(to_html(report));
    QCOMPARE(page.count("&lt;b&gt;&quot;R&amp;D&quot; {0}"), 5);
    QVERIFY(!page.contains("<b>\""));
    QCOMPARE(parsed(to_json(report))["model"].toString(), "<b>\"R&D\" {0} \uFFFD");
  }

  void credentials_stay_out() {
    Report report = fused_report();
    report.source = "rtsp://admin:secret@camera.example/live?token=secret";
    report.calibration = "3 s of " + report.source;
    report.notes = {report.source};
    for (const std::string& text : {to_html(report), to_json(report)}) {
      QCOMPARE(QString::fromStdString(text).count("rtsp://camera.example/live"), 3);
      QVERIFY(!QString::fromStdString(text).contains("secret"));
    }
  }

  void the_page_stands_alone() {
    const QString page = QString::fromStdString(to_html(fused_report()));
    for (const char* shown : {"7.00 ms", "timed with conv", "exact", "Quadric-like", "not validated", "width:80.00%"}) {
      QVERIFY2(page.contains(shown), shown);
    }
    for (const char* absent : {"<script", "<img", "<link", "url(", "http"}) QVERIFY2(!page.contains(absent), absent);
    QVERIFY(QString::fromStdString(to_html(make_report(fused_plan(), {}))).contains("not measured"));
  }

  void the_ending_picks_the_format() {
    const QTemporaryDir directory;
    const std::filesystem::path folder = directory.path().toStdString();
    const Report report = fused_report();
    write_report(report, folder / "a.HTML");
    write_report(report, folder / "a.json");
    QCOMPARE(read_file(folder / "a.HTML"), to_html(report));
    QCOMPARE(read_file(folder / "a.json"), to_json(report) + '\n');
    VERIFY_REFUSED(write_report(report, folder / "a.txt"), "must end in .html or .json");
    QVERIFY(!std::filesystem::exists(folder / "a.txt"));
  }
};

LAYERSCOPE_TEST(ReportTest)

}  // namespace layerscope::testing

#include "report_test.moc"
