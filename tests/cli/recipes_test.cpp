#include "tests/cli/desk.h"

namespace layerscope::testing {

class RecipesTest : public QObject {
  Q_OBJECT

 private slots:
  void a_saved_recipe_gives_the_same_bits_without_calibrating() {
    const Desk desk;
    desk.write_noise("x.npy", {1, 3, 16, 16});
    desk.paint("photos/red.png", Desk::kRed);
    const QString run = "run small.json --input x.npy ";
    VERIFY_SUCCEEDED(desk.call(run + "--out saved --precision w4a6 --calibration photos --save-recipe r.json"));
    std::filesystem::remove_all(desk.path("photos"));

    const Reply loaded = desk.call(run + "--out loaded --recipe r.json --json");
    QVERIFY(loaded.json()["calibration"].toString().startsWith("1 image in photos"));
    QVERIFY(desk.read_array("loaded/0.npy") == desk.read_array("saved/0.npy"));
    VERIFY_SUCCEEDED(desk.call(run + "--out fresh --precision w4a6"));
    QVERIFY(desk.read_array("fresh/0.npy") != desk.read_array("saved/0.npy"));
    VERIFY_SUCCEEDED(desk.call("profile small.json --runs 1 --batch 3 --recipe r.json"));
    VERIFY_FAILED(desk.call("profile colours.json --recipe r.json"), 1, "another model");
  }

  void a_recipe_keeps_the_preprocessing_of_its_ranges() {
    const Desk desk;
    desk.paint("red.png", Desk::kRed);
    const QString classify = "classify colours.json red.png --json ";
    VERIFY_SUCCEEDED(desk.call(classify + "--bgr --precision int8 --save-recipe r.json"));
    QCOMPARE(desk.call(classify + "--recipe r.json").json()["results"][0]["top"][0]["label"], "blue");
    VERIFY_SUCCEEDED(desk.call(classify + "--recipe r.json --bgr"));
    VERIFY_FAILED(desk.call(classify + "--recipe r.json --rgb"), 1, "other preprocessing");
    VERIFY_SUCCEEDED(desk.call(classify + "--recipe r.json --rgb --calibration red.png"));
  }

  void a_written_recipe_wins_over_the_general_precision() {
    const Desk desk;
    desk.write("own.json", "\xEF\xBB\xBF{\r\n\"precision\": \"INT4\", \"layers\": {\"first\": \"bf16\"}}\r\n");
    const Reply own = desk.call("profile small.json --runs 1 --json --recipe own.json");
    QCOMPARE(own.layer("first")["precision"], "bf16");
    QCOMPARE(own.layer("middle")["precision"], "int4");

    desk.write("one.json", R"({"layers": {"last": "int2"}})");
    const Reply one = desk.call("profile small.json --runs 1 --json --recipe one.json --precision fp16");
    QCOMPARE(one.layer("middle")["precision"], "fp16");
    QCOMPARE(one.layer("last")["precision"], "int2");
  }
};

LAYERSCOPE_TEST(RecipesTest)

}  // namespace layerscope::testing

#include "recipes_test.moc"
