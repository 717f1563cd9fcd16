#include <algorithm>
#include <cmath>

#include "engine/describe/description.h"
#include "engine/graph/cost.h"
#include "engine/load/catalog.h"
#include "engine/load/load_model.h"
#include "engine/platform/locations.h"
#include "engine/vision/image_file.h"
#include "engine/vision/preprocess.h"
#include "tests/models/model_folder.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class BundledTest : public QObject {
  Q_OBJECT

  ModelFolder folder_;

 private slots:
  void initTestCase() {
    qputenv("HF_HUB_OFFLINE", "1");
    qputenv("HF_HUB_CACHE", folder_.path().c_str());
  }

  void architectures_have_their_published_work() {
    const std::map<std::string, int64_t> million_macs{
        {"resnet18", 1814},       {"resnet34", 3664},        {"resnet50", 4089},
        {"mobilenetv2", 301},     {"mobilenetv3-small", 57}, {"mobilenetv3-large", 217},
        {"efficientnet-b0", 386}, {"squeezenet1.1", 349},    {"alexnet", 724}};
    for (const auto& [name, expected] : million_macs) {
      const Model model = read_description(*bundled_description(name));
      int64_t macs = 0;
      for (const Layer& layer : model.graph.layers) macs += cost_of(model.graph, layer).macs;
      QCOMPARE((macs + 500'000) / 1'000'000, expected);
      QVERIFY(model.random_weights && has_note(model, "random"));
    }
  }

  void random_weights_repeat_and_keep_activations_in_range() {
    const LoadOptions small{.binding = {.shapes = {{"image", {1, 3, 32, 32}}}}};
    const Values input = noise({1, 3, 32, 32}).values;
    for (const char* name : {"resnet50", "mobilenetv2", "efficientnet-b0"}) {
      const Values scores = run_model(load_model(name, small), {input}).values;
      const float highest = std::ranges::max(scores);
      QVERIFY2(highest > 0.2 && highest < 20, name);
      QCOMPARE(run_model(load_model(name, small), {input}).values, scores);
    }
  }

  void digit_networks_read_the_sample_frames() {
    for (const char* name : {"digits", "digits-binary"}) {
      const auto model = load_model(name);
      QVERIFY(model->notes.empty());
      int frames = 0;
      for (const auto& file : std::filesystem::directory_iterator(resource_directory() / "samples" / "digits")) {
        const Shape shape = model->graph.shape(model->graph.inputs[0].value);
        Values input(element_count(shape));
        preprocess(read_image(file), model->preprocessing, as_image(shape).value_or(ImageInput()), input);
        const Values scores = run_model(model, {input}).values;
        QCOMPARE(model->labels[std::ranges::max_element(scores) - scores.begin()],
                 file.path().filename().string().substr(0, 1));
        ++frames;
      }
      QCOMPARE(frames, 12);
    }
  }

  void the_binary_network_is_binary_inside() {
    const auto model = load_model("digits-binary");
    int binary_layers = 0;
    for (const Layer& layer : model->graph.layers) {
      const std::vector<const op::Weights*> weights = weights_of(layer.operation);
      if (weights.empty() || weights[0]->given_format.bits != 1) continue;
      QCOMPARE(model->graph.values[layer.inputs[0]].given_format.bits, 1);
      ++binary_layers;
    }
    QCOMPARE(binary_layers, 4);
  }

  void lends_preprocessing_and_labels() {
    folder_.network({1, 1, 8, 8}, R"({"type": "dense", "outputs": 10})");
    const auto model = load_model(folder_.path("net.json"), {.preprocess_like = "digits"});
    QCOMPARE(model->preprocessing, load_model("digits")->preprocessing);
    QCOMPARE(model->labels.back(), std::string("9"));
    QVERIFY(!has_note(*model, "no preprocessing"));
  }

  void the_catalog_starts_with_the_offline_model() {
    const std::vector<CatalogEntry> catalog = model_catalog();
    QCOMPARE(catalog.front().name, std::string(kOfflineModel));
    QCOMPARE(std::ranges::count_if(catalog, &CatalogEntry::needs_download), 5);
  }

  void refuses_what_is_no_model() {
    VERIFY_REFUSED(load_model("resnet19"), "resnet18");
    VERIFY_REFUSED(load_model("models/net.onnx"), "No such file");
    VERIFY_REFUSED(load_model(folder_.path()), "is a folder");
    VERIFY_REFUSED(load_model(folder_.write("w.safetensors", "")), "no layers");
    VERIFY_REFUSED(load_model(folder_.write("net.PTH", "")), "export the model to ONNX");
  }
};

LAYERSCOPE_TEST(BundledTest)

}  // namespace layerscope::testing

#include "bundled_test.moc"
