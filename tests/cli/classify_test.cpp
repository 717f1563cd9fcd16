#include <cmath>

#include "tests/cli/desk.h"

namespace layerscope::testing {

class ClassifyTest : public QObject {
  Q_OBJECT

  static QStringList best_labels(const Reply& reply) {
    QStringList labels;
    for (const QJsonValue result : reply.json()["results"].toArray()) labels << result["top"][0]["label"].toString();
    return labels;
  }

 private slots:
  void gives_probabilities_best_first() {
    const Desk desk;
    desk.paint("teal.png", {0, 255, 51});
    const Reply reply = desk.call("classify colours.json teal.png --json");
    VERIFY_SUCCEEDED(reply);
    const QJsonValue result = reply.json()["results"][0];
    QCOMPARE(result["input"], "teal.png");
    QCOMPARE(result["top"].toArray().size(), 3);
    QCOMPARE(result["top"][0]["index"], 1);
    QCOMPARE(result["top"][1]["label"], "blue");
    const double expected = std::exp(8) / (std::exp(8) + std::exp(1.6) + 1);
    QVERIFY(std::abs(result["top"][0]["score"].toDouble() - expected) < 1e-5);
  }

  void keeps_the_order_at_any_batch_and_precision() {
    const Desk desk;
    const std::array colours{Desk::kRed, Desk::kGreen, Desk::kBlue};
    QStringList expected;
    for (int index = 0; index < 70; ++index) {
      desk.paint(concatenate("many/", 100 + index, ".png"), colours[index * index % 7 % 3]);
      expected << QStringList{"red", "green", "blue"}[index * index % 7 % 3];
    }
    for (const QString options : {"", "--batch 3", "--batch 64 --threads 1", "--precision int8 --calibration many"}) {
      QCOMPARE(best_labels(desk.call("classify colours.json many --json " + options)), expected);
    }
  }

  void takes_preprocessing_and_labels_from_options() {
    const Desk desk;
    desk.paint("red.png", Desk::kRed);
    desk.write("german.txt", "\xEF\xBB\xBFrot\r\ngrün\r\nblau\r\n");
    const auto best = [&](const QString& options) {
      return best_labels(desk.call("classify colours.json red.png --json " + options)).join("");
    };
    QCOMPARE(best("--bgr"), "blue");
    QCOMPARE(best("--mean 0,-2,0"), "green");
    QCOMPARE(best("--invert --std 1,1,0.5"), "blue");
    QCOMPARE(best("--labels german.txt --mean -1,-3,-1"), "grün");
  }

  void prints_a_table() {
    const Desk desk;
    desk.paint("blue.png", Desk::kBlue);
    const Reply reply = desk.call("classify colours.json blue.png --top 1");
    QVERIFY2(reply.out.endsWith("Input     Score  Class  Label\nblue.png  99.9%      2  blue\n"),
             qPrintable(reply.out));
  }

  void refuses_what_is_no_picture_or_no_classifier() {
    const Desk desk;
    desk.paint("red.png", Desk::kRed);
    desk.write("text.png", "not a picture");
    desk.write("maps.json", R"({"version": 1, "inputs": {"x": [1, 3, 8, 8]}, "layers": [{"type": "relu"}]})");
    desk.write("vectors.json", R"({"version": 1, "inputs": {"x": [1, 7]}, "layers": [{"type": "relu"}]})");
    VERIFY_FAILED(desk.call("classify colours.json red.png text.png"), 1, "text.png");
    VERIFY_FAILED(desk.call("classify maps.json red.png"), 1, "no classifier");
    VERIFY_FAILED(desk.call("classify vectors.json red.png"), 1, "takes no pictures");
  }

  void evaluate_counts_hits_and_unreadable_files() {
    const Desk desk;
    desk.paint("set/red/right.png", Desk::kRed);
    desk.paint("set/red/wrong.png", Desk::kGreen);
    desk.write("set/green/broken.png", "");
    desk.paint("set/green/right.png", Desk::kGreen);
    desk.paint("set/blue/right.png", Desk::kBlue);
    for (const QString options : {"", "--batch 3"}) {
      const Reply reply = desk.call("evaluate colours.json set --json " + options);
      VERIFY_SUCCEEDED(reply);
      QCOMPARE(reply.json()["images"], 4);
      QCOMPARE(reply.json()["unreadable"], 1);
      QCOMPARE(reply.json()["top1"], 75);
      QCOMPARE(reply.json()["top5"], 100);
      QCOMPARE(reply.json()["agreement"], 100);
      QVERIFY(reply.errors.contains("broken.png"));
    }
  }

  void evaluate_compares_with_fp32() {
    const Desk desk;
    desk.paint("set/red/plain.png", Desk::kRed);
    // bf16 rounds 1 − 2/100000 to 1, and the first of equal scores wins.
    desk.paint("set/green/close.png", {255, 255, 0});
    const QJsonValue scores = desk.call("evaluate colours.json set --precision bf16 --mean 0.00002,0,0 --json").json();
    QCOMPARE(scores["baseline_top1"], 100);
    QCOMPARE(scores["top1"], 50);
    QCOMPARE(scores["agreement"], 50);
  }
};

LAYERSCOPE_TEST(ClassifyTest)

}  // namespace layerscope::testing

#include "classify_test.moc"
