#include <limits>

#include "engine/report/latency.h"
#include "engine/report/text.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class FiguresTest : public QObject {
  Q_OBJECT

 private slots:
  void percentiles_interpolate_between_ranks() {
    const Latency latency = latency_of({40, 10, 30, 20});
    QCOMPARE(latency.median_ms, 25.0);
    QCOMPARE(latency.p95_ms, 38.5);
    QCOMPARE(latency.runs, 4);
    QCOMPARE(latency_of({7}).p95_ms, 7.0);
    QCOMPARE(latency_of({}).runs, 0);
  }

  void the_log_keeps_the_newest_runs() {
    TimingLog log(3);
    QVERIFY(log.timings().steps.empty());
    for (const double time : {100, 200, 1, 2, 3}) log.record(std::vector{time, 2 * time}, 3 * time);
    const Timings timings = log.timings();
    QCOMPARE(timings.total.runs, 3);
    QCOMPARE(timings.total.median_ms, 6.0);
    QCOMPARE(timings.steps.size(), 2U);
    QCOMPARE(timings.steps[1].median_ms, 4.0);
  }

  void the_log_starts_afresh_for_other_steps() {
    TimingLog log(3);
    log.record(std::vector{1.0, 2.0}, 3);
    log.record(std::vector{9.0}, 9);
    QCOMPARE(log.timings().total.runs, 1);
    QCOMPARE(log.timings().steps.at(0).median_ms, 9.0);
  }

  void figures_have_three_digits_and_a_unit() {
    QCOMPARE(count_text(999), "999");
    QCOMPARE(count_text(999'999), "1.00 M");
    QCOMPARE(count_text(1'814'073'344), "1.81 G");
    QCOMPARE(count_text(std::numeric_limits<int64_t>::max()), "9.22 E");
    QCOMPARE(bytes_text(0), "0 B");
    QCOMPARE(bytes_text(11'689'512), "11.7 MB");
    QCOMPARE(milliseconds_text(0.0421), "0.042 ms");
    QCOMPARE(milliseconds_text(0.00042), "0.420 µs");
    QCOMPARE(milliseconds_text(9.999), "10.0 ms");
    QCOMPARE(sqnr_text(std::numeric_limits<double>::infinity()), "exact");
    QCOMPARE(percent_text(0.57), "57.0%");
  }
};

LAYERSCOPE_TEST(FiguresTest)

}  // namespace layerscope::testing

#include "figures_test.moc"
