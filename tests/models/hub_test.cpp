#include <iomanip>

#include "engine/arrays/safetensors.h"
#include "engine/describe/description.h"
#include "engine/hub/repository.h"
#include "engine/hub/sha256.h"
#include "engine/load/load_model.h"
#include "engine/platform/files.h"
#include "tests/models/mock_hub.h"
#include "tests/models/model_folder.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class HubTest : public QObject {
  Q_OBJECT

  static constexpr const char* kModel = "owner/model";

  std::unique_ptr<ModelFolder> home_;
  std::unique_ptr<MockHub> hub_;
  std::map<std::string, std::string> files_;

  static std::string config(const std::string& architecture) {
    return concatenate(R"({"architecture": )", std::quoted(architecture),
                       R"(, "num_classes": 1000, "pretrained_cfg": {"input_size": [3, 32, 32],
        "test_input_size": [3, 64, 64], "interpolation": "bicubic", "crop_pct": 0.95, "mean": [0.5, 0.4, 0.3], "std": [1, 2, 3]}})");
  }

  /// The bundled network's random weights as timm would save them.
  static Arrays checkpoint_of(const Graph& graph) {
    Arrays arrays;
    for (const Layer& layer : graph.layers) {
      const auto add = [&](const char* suffix, const Values& values) {
        if (!values.empty()) arrays[layer.name + suffix] = {{std::ssize(values)}, values};
      };
      std::visit(Overloaded{[&](const op::ScaleShift& norm) {
                              add(".weight", norm.scale);
                              add(".bias", norm.shift);
                              add(".running_mean", Values(norm.scale.size(), 0));
                              add(".running_var", Values(norm.scale.size(), 1 - 1e-5F));
                            },
                            [&](const auto& product) {
                              if constexpr (requires { product.weights; }) {
                                arrays[layer.name + ".weight"] = *product.weights.tensor;
                                add(".bias", product.bias);
                              }
                            }},
                 layer.operation);
    }
    return arrays;
  }

  void serve(const std::map<std::string, std::string>& files, MockHub::Fault fault = MockHub::Fault::None) {
    hub_ = std::make_unique<MockHub>(files, fault);
    qputenv("HF_ENDPOINT", hub_->endpoint().c_str());
  }

  std::filesystem::path cache(const std::string& path) const { return home_->path("hub/models--owner--model") / path; }
  std::filesystem::path weights_blob() const { return cache("blobs/" + sha256_of(files_.at("model.safetensors"))); }
  ptrdiff_t blob_count() const { return std::distance(std::filesystem::directory_iterator(cache("blobs")), {}); }

 private slots:
  void initTestCase() {
    const ModelFolder folder;
    write_safetensors(folder.path("w"),
                      checkpoint_of(read_description(*bundled_description("mobilenetv3-small")).graph));
    files_ = {{"config.json", config("mobilenetv3_small_100")}, {"model.safetensors", read_file(folder.path("w"))}};
    qputenv("no_proxy", "127.0.0.1");
  }

  void init() {
    home_ = std::make_unique<ModelFolder>();
    qputenv("HF_HOME", home_->path().c_str());
    qunsetenv("HF_HUB_CACHE");
    qunsetenv("HF_HUB_OFFLINE");
    serve(files_);
  }

  void cleanupTestCase() { hub_.reset(); }

  void hashes_as_the_standard_says() {
    QCOMPARE(sha256_of("abc"), std::string("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"));
  }

  void downloads_into_the_usual_cache() {
    int64_t downloaded = 0;
    const auto model = load_model(kModel, {}, [&](std::string_view, int64_t done, int64_t) { downloaded = done; });
    QCOMPARE(downloaded, std::ssize(files_["model.safetensors"]));
    QCOMPARE(read_file(cache("refs/main")), std::string(MockHub::kCommit));
    QVERIFY(std::filesystem::equivalent(cache("snapshots") / MockHub::kCommit / "model.safetensors", weights_blob()));
    QCOMPARE(model->preprocessing, (Preprocessing{.crop_fraction = 0.95,
                                                  .filter = Preprocessing::Filter::Bicubic,
                                                  .mean = {0.5F, 0.4F, 0.3F},
                                                  .deviation = {1, 2, 3}}));
    QVERIFY(!model->random_weights);

    const Tensor input = noise({1, 3, 32, 32});
    const auto original = load_model("mobilenetv3-small", {.binding = {.shapes = {{"image", input.shape}}}});
    QVERIFY(nearly_equal(run_model(model, {input.values}).values, run_model(original, {input.values}).values));
  }

  void a_cached_model_needs_no_request() {
    load_model(kModel);
    serve({});
    QCOMPARE(load_model("hf-hub:owner/model")->name, std::string(kModel));
    QCOMPARE(load_model(cache("snapshots") / MockHub::kCommit)->labels.size(), 1000);
    qputenv("HF_HUB_CACHE", home_->path("elsewhere").c_str());
    qputenv("HF_HUB_OFFLINE", "True");
    VERIFY_REFUSED(load_model(kModel), "HF_HUB_OFFLINE");
    QCOMPARE(hub_->requests(), 0);
  }

  void a_failed_download_leaves_no_file() {
    serve(files_, MockHub::Fault::WrongBytes);
    VERIFY_REFUSED(load_model(kModel), "SHA-256");
    serve(files_, MockHub::Fault::DroppedConnection);
    VERIFY_REFUSED(load_model(kModel), "Cannot download model.safetensors");
    serve(files_);
    const auto cancel = [](std::string_view, int64_t done, int64_t) {
      if (done > 0) throw Cancelled();
    };
    QVERIFY_THROWS_EXCEPTION(Cancelled, load_model(kModel, {}, cancel));
    QCOMPARE(blob_count(), 1);
    load_model(kModel);
    QCOMPARE(blob_count(), 2);
  }

  void a_damaged_copy_is_replaced() {
    load_model(kModel);
    std::filesystem::resize_file(weights_blob(), 1000);
    qputenv("HF_HUB_OFFLINE", "1");
    VERIFY_REFUSED(load_model(kModel), "is damaged");
    qunsetenv("HF_HUB_OFFLINE");
    load_model(kModel);
    QVERIFY(read_file(weights_blob()) == files_["model.safetensors"]);
  }

  void a_sign_in_page_is_not_kept_as_the_settings() {
    serve({{"config.json", "<html>Sign in</html>"}});
    VERIFY_REFUSED(load_model(kModel), "sign-in page");
    serve(files_);
    load_model(kModel);
    const std::filesystem::path settings = cache("snapshots") / MockHub::kCommit / "config.json";
    std::filesystem::resize_file(settings, 20);
    load_model(kModel);
    QCOMPARE(read_file(settings), files_["config.json"]);
  }

  void works_with_a_plain_file_server() {
    serve(files_, MockHub::Fault::NoMetadata);
    load_model(kModel);
    QVERIFY(std::filesystem::exists(weights_blob()));
  }

  void an_unknown_architecture_lends_preprocessing_but_does_not_open() {
    serve({{"config.json", config("vit_base_patch16_224")}});
    VERIFY_REFUSED(load_model(kModel), "vit_base_patch16_224 has no bundled description");
    QCOMPARE(load_model("mobilenetv2", {.preprocess_like = kModel})->preprocessing.crop_fraction, 0.95);
  }

  void names_the_cause_of_a_failure() {
    VERIFY_REFUSED(load_model("owner/other"), "no such model");
    serve(files_, MockHub::Fault::ServerError);
    VERIFY_REFUSED(load_model(kModel), "503");
    qputenv("HF_ENDPOINT", hub_->endpoint().insert(std::string_view("http://").size(), "user:secret@").c_str());
    hub_.reset();
    const QString refusal = refusal_of([] { load_model(kModel); });
    QVERIFY2(refusal.contains("connect") && !refusal.contains("secret"), qPrintable(refusal));
  }

  void tells_names_from_paths() {
    QCOMPARE(hub::repository_name("https://huggingface.co/timm/a.b/"), std::optional<std::string>("timm/a.b"));
    for (const char* text : {"model", "/a/b", "../b", "a/..", "a/b/c", "a/b c"})
      QVERIFY2(!hub::repository_name(text), text);
  }
};

LAYERSCOPE_TEST(HubTest)

}  // namespace layerscope::testing

#include "hub_test.moc"
