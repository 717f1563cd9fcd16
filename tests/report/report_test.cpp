#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include "engine/execute/executor.h"
#include "engine/plan/planner.h"
#include "tests/report/sample_report.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class ReportTest : public QObject {
  Q_OBJECT

 private slots:
  void compares_a_block_with_all_its_layers() {
    const Report fused = fused_report();
    const Row& block = fused.layers[1];
    const std::string& second = fused.layers[2].name;
    QCOMPARE(earlier_median_ms(block, {{block.name, 3}, {second, 2}}), 5.0);
    QCOMPARE(earlier_median_ms(block, {{block.name, 3}, {second, 0}}), 3.0);

    Plan plan = fused_plan();
    plan.layers[1].step = 2;
    plan.steps = {plan.steps[0], {.layers = {0}}, {.layers = {1}}};
    const Row alone = layer_rows(plan)[1];
    QCOMPARE(earlier_median_ms(alone, {{block.name, 3}, {second, 2}}), 3.0);
    QVERIFY(!earlier_median_ms(alone, {{block.name, 3}, {second, 0}}));
  }

  void a_loss_right_at_its_limit_meets_it() {
    Report report = fused_report();
    report.limits = {parse_limit("top1_drop=0.2", true)};
    for (int hits = 500; hits <= 1000; ++hits) {
      report.accuracy = {.images = 1000, .top1 = 100.0 * (hits - 2) / 1000, .baseline_top1 = 100.0 * hits / 1000};
      QVERIFY(limit_outcomes(report)[0].is_met());
    }
  }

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

  void says_when_the_times_were_disturbed() {
    Timings timings = fused_timings();
    QVERIFY(make_report(fused_plan(), timings).notes.empty());
    timings.total = {12, 13, 20};
    QCOMPARE(make_report(fused_plan(), timings).notes.size(), 1);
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
};

LAYERSCOPE_TEST(ReportTest)

}  // namespace layerscope::testing

#include "report_test.moc"
