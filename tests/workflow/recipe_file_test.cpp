#include "engine/workflow/recipe_file.h"

#include <QTemporaryDir>
#include <random>

#include "engine/platform/files.h"
#include "engine/workflow/ranges.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class RecipeFileTest : public QObject {
  Q_OBJECT

  static Model two_layers(float weight = 1, int64_t batch = 1) {
    Model model{.name = "pair"};
    const op::Dense dense{{std::make_shared<const Tensor>(Tensor{{2, 2}, {weight, 2, 3, 4}})}};
    const ValueId hidden =
        model.graph.add_layer("first/\"é\"", "dense", dense, {model.graph.add_input("x", {batch, 2})});
    model.graph.outputs.push_back({"y", model.graph.add_layer("second", "dense", dense, {hidden})});
    return model;
  }

  static Recipe calibrated_int8(const Model& model) {
    Planner planner(std::make_shared<const Model>(model));
    Recipe recipe = uniform_recipe(model.graph, parse_precision("int8"));
    recipe.calibration = calibrate_by_default(model, planner);
    return recipe;
  }

  std::filesystem::path ranges_path() const {
    for (const auto& entry : std::filesystem::directory_iterator(path_.parent_path())) {
      if (entry.path() != path_) return entry.path();
    }
    return {};
  }

  std::optional<QTemporaryDir> folder_;
  std::filesystem::path path_;

 private slots:
  void init() { path_ = folder_.emplace().filePath("recipe.json").toStdString(); }

  void everything_comes_back() {
    const std::array texts{"fp32", "bf16", "fx16:wfrac=9:shift=7", "binary", "w3a7:pow2", "int4/fp16", "int24"};
    std::mt19937 generator(1);
    std::uniform_real_distribution<float> fraction(0.1F, 1);
    for (int trial = 0; trial < 30; ++trial) {
      Model model = two_layers(fraction(generator));
      model.preprocessing = {.fit = static_cast<Preprocessing::Fit>(generator() % 2),
                             .crop_fraction = fraction(generator),
                             .filter = static_cast<Preprocessing::Filter>(generator() % 3),
                             .channel_order = static_cast<Preprocessing::ChannelOrder>(generator() % 2),
                             .invert = generator() % 2 == 0,
                             .pixel_divisor = fraction(generator),
                             .mean = {fraction(generator), -fraction(generator), 0},
                             .deviation = {1, fraction(generator), fraction(generator)}};
      Recipe recipe = calibrated_int8(model);
      for (auto& [name, precision] : recipe.layers) precision = parse_precision(texts[generator() % texts.size()]);
      if (trial % 2 == 0) recipe.kernels["second"] = {trial % 4 == 0 ? "cpu/avx2" : "elsewhere", trial % 3};

      save_recipe(path_, model, recipe);
      const RecipeFile loaded = load_recipe(path_, model);
      QVERIFY(loaded.recipe.layers == recipe.layers);
      QVERIFY(loaded.recipe.kernels == recipe.kernels);
      QVERIFY(loaded.recipe.calibration->tensors == recipe.calibration->tensors);
      QVERIFY(loaded.preprocessing == model.preprocessing);
    }
  }

  void version_1_opens_whole_and_is_written_unless_kernels_are_pinned() {
    const Model model = two_layers();
    write_file(path_, R"({"version": 1, "model": {"name": "pair"}, "layers": {"second": "w4a8"}, "pinned": ["second"],
                          "rounding": "nearest", "range_method": "min-max", "set_ranges": {"input:x": [-1, 2]}})");
    Recipe recipe{.layers = {{"second", parse_precision("w4a8")}},
                  .range_method = RangeMethod::MinMax,
                  .ranges = {{"input:x", {-1, 2}}},
                  .rounding = Rounding::Nearest,
                  .pinned = {"second"}};
    QVERIFY(load_recipe(path_, model).recipe == recipe);
    save_recipe(path_, model, recipe);
    QVERIFY(read_file(path_).find("\"version\": 1") != std::string::npos);
    recipe.kernels["second"] = {"reference"};
    save_recipe(path_, model, recipe);
    QVERIFY(read_file(path_).find("\"version\": 2") != std::string::npos);
  }

  void it_belongs_to_the_weights_at_any_batch() {
    save_recipe(path_, two_layers(), {});
    QVERIFY(load_recipe(path_, two_layers(1, 8)).recipe == Recipe{});
    VERIFY_REFUSED(load_recipe(path_, two_layers(1.0001F)), "another model");
  }

  void damaged_or_missing_ranges_are_refused() {
    const Model model = two_layers();
    save_recipe(path_, model, calibrated_int8(model));
    std::string bytes = read_file(ranges_path());
    ++bytes.back();
    write_file(ranges_path(), bytes);
    VERIFY_REFUSED(load_recipe(path_, model), "hash differs");
    std::filesystem::remove(ranges_path());
    VERIFY_REFUSED(load_recipe(path_, model), "which is missing");
  }

  void mistakes_are_named_data() {
    QTest::addColumn<QString>("cause");
    QTest::newRow(R"({"layers": {"third": "int8"}})") << "no layer third";
    QTest::newRow(R"({"layers": {"second": "int0"}})") << "layer \"second\"";
    QTest::newRow(R"({"layers": {"second": 8}})") << "text in quotes";
    QTest::newRow(R"({"layers": ["second"]})") << "\"layers\" must be an object";
    QTest::newRow(R"({"layer": {}})") << "unknown key \"layer\"";
    QTest::newRow(R"({"version": 3, "future": 1})") << "version 3";
    QTest::newRow(R"({"kernels": {"third": "cpu"}})") << "no layer third";
    QTest::newRow(R"({"kernels": {"second": "cpu:x"}})") << "names no kernel";
    QTest::newRow(R"({"kernels": {"second": ""}})") << "names no kernel";
    QTest::newRow(R"({"layers": )") << "not valid JSON";
  }

  void mistakes_are_named() {
    QFETCH(QString, cause);
    write_file(path_, QTest::currentDataTag());
    VERIFY_REFUSED(load_recipe(path_, two_layers()), cause);
  }
};

LAYERSCOPE_TEST(RecipeFileTest)

}  // namespace layerscope::testing

#include "recipe_file_test.moc"
