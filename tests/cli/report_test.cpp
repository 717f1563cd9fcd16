#include "engine/platform/files.h"
#include "tests/cli/desk.h"

namespace layerscope::testing {

class ReportCommandTest : public QObject {
  Q_OBJECT

  static QString text_of(const Desk& desk, const std::string& name) {
    return QString::fromStdString(read_file(desk.path(name)));
  }

 private slots:
  void one_run_fills_several_files() {
    const Desk desk;
    desk.paint("blue.png", Desk::kBlue);
    const Reply reply = desk.call("report colours.json --runs 2 --source blue.png --out a.json --out a.html --json");
    VERIFY_SUCCEEDED(reply);
    QCOMPARE(text_of(desk, "a.json"), reply.out);
    QCOMPARE(reply.json()["top"][0]["label"], "blue");
    QVERIFY(reply.json()["simulation"]["cycles"].toInteger() > 0);
    QVERIFY(text_of(desk, "a.html").contains("<pre>layerscope-cli report colours.json --runs 2 --source blue.png"));
  }

  void own_pictures_go_in_only_when_asked_for() {
    const Desk desk;
    desk.paint("private.png", Desk::kRed);
    const auto pictures = [&](const QString& options) {
      const Reply reply = desk.call("report small.json --runs 1 --out a.html " + options);
      return reply.status == 0 ? text_of(desk, "a.html").count("<img") : -1;
    };
    QCOMPARE(pictures("--source private.png"), 0);
    QCOMPARE(pictures("--source private.png --pictures"), 3);
    QCOMPARE(pictures(""), 3);
  }

  void compares_with_an_earlier_report() {
    const Desk desk;
    const QJsonValue before = desk.call("report small.json --runs 2 --threads 1 --out old.json --json").json();
    const QJsonValue now =
        desk.call("report small.json --runs 2 --threads 2 --precision int8 --baseline old.json --out a.html --json")
            .json();
    const double before_ms = before["latency_ms"]["median"].toDouble();
    QCOMPARE(now["baseline"]["figures"]["median_ms"].toDouble(), before_ms);
    QCOMPARE(now["baseline"]["slowdown"].toDouble(), 100 * (now["latency_ms"]["median"].toDouble() / before_ms - 1));
    QVERIFY(text_of(desk, "a.html").contains("1 thread, so its times differ"));
    VERIFY_FAILED(desk.call("profile small.json --baseline small.json"), 1, "no JSON report");
    desk.write("newer.json", R"({"format": "layerscope-report", "version": 2})");
    VERIFY_FAILED(desk.call("profile small.json --baseline newer.json"), 1, "version 2");
    desk.write("cut.json", R"({"format": "layerscope-report", "version": 1})");
    VERIFY_FAILED(desk.call("profile small.json --baseline cut.json"), 1, "damaged");
  }

  void a_missed_limit_fails_the_job_after_the_report_is_written() {
    const Desk desk;
    desk.paint("set/red/a.png", Desk::kRed);
    desk.paint("set/blue/wrong.png", Desk::kGreen);
    const QString call = "report colours.json --runs 1 --images set --out a.html ";
    VERIFY_SUCCEEDED(desk.call(call + "--min top1=50 --max median_ms=1e9 --max top1_drop=0"));
    const Reply missed = desk.call(call + "--min top1=50.5 --max weight_bytes=1000 --json");
    QCOMPARE(missed.status, 3);
    QCOMPARE(missed.errors, "layerscope-cli: Top-1 is 50.00%, below the limit of 50.50%\n");
    QCOMPARE(missed.json()["limits"].toArray().size(), 2);
    QVERIFY(text_of(desk, "a.html").contains("Missed: Top-1"));
    QCOMPARE(desk.call(call + "--max slowdown=5").status, 3);
    VERIFY_FAILED(desk.call(call + "--max latency=5"), 2, "median_ms");
    VERIFY_FAILED(desk.call(call + "--max median_ms=2,5"), 2, "'2,5'");
  }

  void never_replaces_its_model() {
    const Desk desk;
    const QString description = text_of(desk, "small.json");
    VERIFY_FAILED(desk.call("report small.json --out ./small.json"), 1, "would replace");
    VERIFY_FAILED(desk.call("profile small.json --save-recipe ./small.json"), 1, "would replace");
    VERIFY_FAILED(desk.call("tune small.json --max-drop 1 --out small.json"), 1, "would replace");
    QCOMPARE(text_of(desk, "small.json"), description);
    VERIFY_FAILED(desk.call("report small.json --save-recipe ./new.json --out new.json"), 1, "would replace");
  }

  void a_job_with_limits_keeps_its_baseline() {
    const Desk desk;
    VERIFY_SUCCEEDED(desk.call("report small.json --runs 1 --threads 1 --out old.json"));
    const QString call = "report small.json --runs 1 --threads 2 --baseline old.json --out old.json";
    VERIFY_FAILED(desk.call(call + " --max slowdown=5"), 1, "would replace");
    const Reply rolled = desk.call(call);
    VERIFY_SUCCEEDED(rolled);
    QVERIFY(rolled.errors.contains("1 thread, so its times differ"));
  }

  void accuracy_limits_need_the_whole_folder_and_real_scores() {
    const Desk desk;
    desk.paint("set/red/a.png", Desk::kRed);
    const QString call = "profile colours.json --runs 1 --images set --min top1=90";
    VERIFY_SUCCEEDED(desk.call(call));
    VERIFY_FAILED(desk.call(call + " --divisor 3e-36"), 1, "not numbers");
    const Reply overflowed = desk.call(call + " --divisor 1e-4 --precision fp16 --json");
    QCOMPARE(overflowed.status, 3);
    QCOMPARE(overflowed.json()["accuracy"]["agreement"], 0);
    desk.write("set/blue/b.gif", "GIF89a");
    QCOMPARE(desk.call(call).status, 3);
  }
};

LAYERSCOPE_TEST(ReportCommandTest)

}  // namespace layerscope::testing

#include "report_test.moc"
