#include <sys/resource.h>

#include <QJsonArray>
#include <QProcess>
#include <QScopeGuard>
#include <QTemporaryDir>
#include <csignal>

#include "engine/platform/files.h"
#include "engine/report/text.h"
#include "tests/report/sample_report.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class FormatsTest : public QObject {
  Q_OBJECT

  static QString output_of(const QString& program, const QStringList& arguments, const std::string& input = {}) {
    QProcess process;
    process.start(program, arguments);
    process.write(QByteArray::fromStdString(input));
    process.closeWriteChannel();
    return process.waitForFinished(-1) && process.exitCode() == 0 ? process.readAllStandardOutput() : "failed";
  }

  static QString pdf_text(const Report& report) {
    return output_of("pdftotext", {"-layout", "-", "-"}, to_pdf(report));
  }

  static QStringList every_format(const Report& report) {
    QStringList texts;
    for (const ReportFormat& format : report_formats()) {
      texts << (format.ending == ".pdf" ? pdf_text(report) : QString::fromStdString(format.write(report)));
    }
    return texts;
  }

 private slots:
  void page_and_pdf_say_the_same() {
    Report report = fused_report();
    report.command = "layerscope-cli report sketch";
    report.accuracy = {"held-out", 400, 71.25, 90, 96.5, 72};
    for (const QString& text : {QString::fromStdString(to_html(report)), pdf_text(report)}) {
      for (const char* shown :
           {"A run takes 7.00 ms", "slowest step is block, with 57.1%", "timed with conv", "31.2 dB", "71.25% on 400",
            "tabby", "Simulated layers", "layerscope-cli report sketch"}) {
        QVERIFY2(text.contains(shown), shown);
      }
    }
    QVERIFY(pdf_text(make_report(fused_plan(), {})).contains("not measured"));
  }

  void the_page_stands_alone() {
    Report report = fused_report();
    report.pictures = {{"Input", 2, 1, {255, 0, 0, 0, 0, 255}}};
    const QString page = QString::fromStdString(to_html(report));
    QCOMPARE(page.count("src="), 1);
    QVERIFY(page.contains("src=\"data:image/png;base64,iVBOR") && page.contains("<svg"));
    for (const char* absent : {"<link", "url(", "://"}) QVERIFY2(!page.contains(absent), absent);
  }

  void a_long_table_keeps_its_rows_and_titles_across_pages() {
    Report report = fused_report();
    report.layers.resize(200, report.layers[1]);
    report.layers.back().name = std::string(5000, 'w');
    const QString text = pdf_text(report);
    QCOMPARE(text.count("pair"), 197);
    QVERIFY(text.count("Kernel") > 3);
  }

  void names_stay_text() {
    Report report = fused_report();
    const std::string name = "<script>\"R&D\" {0} \xff";
    report.model = report.layers[1].name = report.steps[1].name = report.top[0].label = report.command = name;
    report.pictures = {{name, 1, 1, {0, 0, 0}}};
    const QString page = QString::fromStdString(to_html(report));
    QCOMPARE(page.count("<script>"), 1);
    QCOMPARE(page.count("&lt;script&gt;&quot;R&amp;D&quot; {0} \uFFFD"), page.count("{0}"));
    QVERIFY(pdf_text(report).contains("<script>\"R&D\" {0}"));
    QCOMPARE(parsed(to_json(report))["model"].toString(), "<script>\"R&D\" {0} \uFFFD");
  }

  void csv_has_a_line_for_each_row_and_no_formula() {
    Report report = fused_report();
    report.layers[1].name = "=cmd(\"a,\nb\")";
    const QStringList lines = QString::fromStdString(to_csv(report)).split("\r\n", Qt::SkipEmptyParts);
    QCOMPARE(lines.size(), 6);
    const QString expected = "`'=cmd(``a, b``)`,`conv`,`1x3x4x4`,`fp32`,false,`pair`,864,54,128,0,4,5,``,inf,,";
    QCOMPARE(QString(lines[2]).replace('"', '`').left(expected.size()), expected);
    QCOMPARE(lines[3].count(','), lines[0].count(','));
    for (const std::string formula : {"+1", "-1", "@a", " =1"}) QCOMPARE(spreadsheet_text(formula), "'" + formula);
    QCOMPARE(spreadsheet_text("a-b"), "a-b");
  }

  void the_trace_has_a_measured_and_a_simulated_track() {
    const Report report = fused_report();
    QMap<int, double> ends_us;
    for (const QJsonValue event : parsed(to_trace(report))["traceEvents"].toArray()) {
      if (event["ph"] != "X") continue;
      double& end_us = ends_us[event["pid"].toInt()];
      QCOMPARE(event["ts"].toDouble(), end_us);
      end_us += event["dur"].toDouble();
    }
    QCOMPARE(ends_us[1], 7000.0);
    QVERIFY(std::abs(ends_us[2] - 1000 * report.simulation.value_or(Simulation()).milliseconds) < 0.001);
  }

  void the_trace_shows_each_thread_with_its_waits() {
    Report report = fused_report();
    report.one_run = {{0, 0, 0, 1}, {0, 1, 1.5, 2}, {1, 0, 0.25, 1.5}};
    QMap<int, QList<double>> starts_us;
    for (const QJsonValue event : parsed(to_trace(report))["traceEvents"].toArray()) {
      if (event["ph"] == "X" && event["pid"] == 3) starts_us[event["tid"].toInt()] += event["ts"].toDouble();
    }
    QCOMPARE(starts_us.values(), (QList<QList<double>>{{0, 1500}, {250}}));
  }

  void credentials_stay_out() {
    Report report = fused_report();
    report.source = "rtsp://admin:secret@camera.example/live?token=secret";
    report.calibration = "3 s of " + report.source;
    report.notes = {report.source};
    report.layers[1].name = report.steps[1].name = report.command = report.source;
    for (const QString& text : every_format(report)) {
      QVERIFY(text.contains("rtsp://camera.example/live"));
      QVERIFY(!text.contains("secret") && !text.contains("admin"));
    }
  }

  void a_shell_reads_the_command_back() {
    const std::vector<std::string> words{"printf", "%s|", "a b", "it's", "$HOME", "", "*", "rtsp://u:p@host/a&b?k=v"};
    QCOMPARE(output_of("sh", {"-c", QString::fromStdString(command_text(words))}),
             "a b|it's|$HOME||*|rtsp://host/a&b|");
  }

  void a_german_locale_changes_nothing() {
    const Report report = fused_report();
    const QStringList expected = every_format(report);
    const QTemporaryDir locales;
    QCOMPARE(output_of("localedef", {"-i", "de_DE", "-f", "ISO-8859-1", locales.filePath("de_DE")}), "");
    qputenv("LOCPATH", locales.path().toUtf8());
    const auto restore = qScopeGuard([] {
      std::locale::global(std::locale::classic());
      qunsetenv("LOCPATH");
    });
    std::locale::global(std::locale("de_DE"));
    QCOMPARE(std::to_string(0.5), "0,500000");
    QCOMPARE(every_format(report), expected);
    QCOMPARE(parse_limit("median_ms=2.5", true).bound, 2.5);
  }

  void the_ending_picks_the_format() {
    const QTemporaryDir directory;
    const std::filesystem::path folder = directory.path().toStdString();
    const Report report = fused_report();
    for (const char* name : {"a.HTML", "a.json", "a.trace.json", "a.csv", "a.pdf"}) write_report(report, folder / name);
    QCOMPARE(read_file(folder / "a.HTML"), to_html(report));
    QCOMPARE(read_file(folder / "a.json"), to_json(report) + '\n');
    QCOMPARE(read_file(folder / "a.trace.json"), to_trace(report) + '\n');
    QCOMPARE(read_file(folder / "a.csv"), to_csv(report));
    QVERIFY(read_file(folder / "a.pdf").starts_with("%PDF"));
    VERIFY_REFUSED(write_report(report, folder / "a.txt"), "must end in .html, .pdf");
    VERIFY_REFUSED(check_report_path(folder / "absent" / "a.pdf"), "no folder");
  }

  void a_failed_write_leaves_the_old_file_whole() {
    const QTemporaryDir folder;
    const std::string path = folder.filePath("a.html").toStdString();
    write_file(path, "old");
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit little_room{1000, before.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &little_room);
    const QString refusal = refusal_of([&] { write_report(fused_report(), path); });
    setrlimit(RLIMIT_FSIZE, &before);
    QVERIFY(refusal.contains("Cannot write"));
    QCOMPARE(read_file(path), "old");
    QCOMPARE(QDir(folder.path()).entryList(QDir::Files), QStringList{"a.html"});
  }
};

LAYERSCOPE_TEST(FormatsTest)

}  // namespace layerscope::testing

#include "formats_test.moc"
