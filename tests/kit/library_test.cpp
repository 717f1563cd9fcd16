#include <layerscope/layerscope.h>

#include <QImage>
#include <cmath>

#include "engine/platform/files.h"
#include "engine/platform/locations.h"
#include "engine/vision/image_file.h"
#include "tests/cli/desk.h"

namespace layerscope::testing {

class LibraryTest : public QObject {
  Q_OBJECT

  const std::filesystem::path seven_ = resource_directory() / "samples/digits/7-written.jpg";

  static bool same_scores(const std::vector<Prediction>& best, const Reply& reply) {
    const QJsonArray top = reply.json()["results"][0]["top"].toArray();
    for (qsizetype rank = 0; rank < top.size(); ++rank) {
      if (top[rank]["index"] != best.at(rank).index) return false;
      if (std::abs(top[rank]["score"].toDouble() / best[rank].score - 1) > 1e-5) return false;
    }
    return top.size() == std::ssize(best);
  }

 private slots:
  void classifies_as_the_command_line_does() {
    const Desk desk;
    desk.write("seven.jpg", read_file(seven_));
    Network network("digits", {.threads = 1});
    for (const char* precision : {"fp32", "w4a6", "int8"}) {
      network.set_precision(precision);
      const std::vector<Prediction> best = network.classify(seven_);
      QCOMPARE(best[0].label, "7");
      QVERIFY2(same_scores(best,
                           desk.call(QString("classify digits seven.jpg --json --threads 1 --precision ") + precision)),
               precision);
    }
    QVERIFY(QString::fromStdString(network.notes().back()).contains("bundled digits"));
  }

  void shares_recipes_with_the_command_line() {
    const Desk desk;
    desk.write("pictures/seven.jpg", read_file(seven_));
    Network network("digits", {.threads = 1});
    network.set_precision("int8");
    network.set_precision("conv3", "w3a8");
    network.calibrate(desk.path("pictures"));
    network.save_recipe(desk.path("recipe.json"));
    const Reply reply = desk.call("classify digits pictures --json --threads 1 --recipe recipe.json");
    QVERIFY(same_scores(network.classify(seven_), reply));

    Network reopened("digits", {.threads = 1});
    QVERIFY(!same_scores(reopened.classify(seven_), reply));
    reopened.load_recipe(desk.path("recipe.json"));
    QVERIFY(same_scores(reopened.classify(seven_), reply));
    QCOMPARE(reopened.layers()[2].precision, "w3a8");
  }

  void single_layers_repeat_the_trace_data() {
    QTest::addColumn<QString>("model");
    QTest::addColumn<QString>("precision");
    for (const char* precision : {"fp32", "bf16", "fx16", "int8", "w4a4", "int20"}) {
      QTest::newRow(precision) << "digits" << precision;
    }
    QTest::newRow("as trained") << "digits-binary" << QString();
  }

  void single_layers_repeat_the_trace() {
    QFETCH(QString, model);
    QFETCH(QString, precision);
    Network network(model.toStdString(), {.threads = 1});
    if (!precision.isEmpty()) network.set_precision(precision.toStdString());
    const std::map<std::string, Tensor> traced = network.trace({network.preprocess(load_picture(seven_))});
    QCOMPARE(traced.size(), network.layers().size() + 1);
    for (const LayerInfo& layer : network.layers()) {
      std::vector<Tensor> inputs;
      for (const std::string& name : layer.inputs) inputs.push_back(traced.at(name));
      const Tensor alone = network.run_layer(layer.name, inputs)[0];
      const Tensor& inside = traced.at(layer.name);
      QCOMPARE(alone.shape, layer.shape);
      // A float sum may be taken in another order where the input has another layout.
      const auto near = [](float a, float b) { return std::abs(a - b) <= 1e-5F * (1 + std::abs(b)); };
      QVERIFY2(std::ranges::equal(alone.values, inside.values, near), layer.name.c_str());
    }
  }

  void carries_state_across_runs_traces_and_precisions() {
    const Desk desk;
    desk.write("sum.json",
               R"({"version": 1, "inputs": {"x": [1, 1]}, "states": {"total": {"shape": [1, 1], "next": "sum"}},
                               "layers": [{"type": "add", "name": "sum", "with": "total"}]})");
    Network network(desk.path("sum.json"));
    const Tensor one{{1, 1}, {1}};
    QCOMPARE(network.run(one).values[0], 1);
    QCOMPARE(network.trace({one}).at("sum").values[0], 2);
    network.set_precision("bf16");
    QCOMPARE(network.run(one).values[0], 3);
    network.reset_state();
    QCOMPARE(network.run(one).values[0], 1);
  }

  void reads_pictures_as_the_command_line_does() {
    const Desk desk;
    std::vector<std::filesystem::path> files = list_images(SOURCE_FOLDER "/tests/vision/data");
    QVERIFY(files.size() >= 3);
    files.push_back(seven_);
    QImage noise(7, 5, QImage::Format_ARGB32);
    for (int at = 0; at < 35; ++at) noise.setPixel(at % 7, at / 7, 2654435761U * (at + 1));
    for (const QImage::Format format : {QImage::Format_ARGB32, QImage::Format_RGB32, QImage::Format_Indexed8,
                                        QImage::Format_Mono, QImage::Format_Grayscale16, QImage::Format_RGBA64}) {
      files.push_back(desk.path(std::to_string(format) + ".png"));
      QVERIFY(noise.convertToFormat(format).save(files.back().c_str()));
    }
    const std::string upright = read_file(seven_.parent_path().parent_path() / "photos/2-cat.jpg");
    for (char orientation = 1; orientation <= 8; ++orientation) {
      std::string exif("\xFF\xE1\0\42Exif\0\0II*\0\10\0\0\0\1\0\22\1\3\0\1\0\0\0?\0\0\0\0\0\0\0", 36);
      exif[exif.find('?')] = orientation;
      files.push_back(desk.path(std::to_string(orientation) + ".jpg"));
      write_file(files.back(), upright.substr(0, 2) + exif + upright.substr(2));
    }
    for (const std::filesystem::path& file : files) {
      const Picture picture = load_picture(file);
      const Frame frame = read_image(file);
      QVERIFY2(picture.width == frame.width && picture.rgb == frame.rgb, file.c_str());
    }
    QVERIFY(load_picture(files.back()).width == load_picture(desk.path("1.jpg")).height);
  }

  void refuses_mistakes_and_goes_on() {
    const Desk desk;
    desk.paint("red.bmp", Desk::kRed);
    desk.paint("red.png", Desk::kRed);
    std::string png = read_file(desk.path("red.png"));
    png[png.find("IDAT") + 6] ^= 0x55;
    desk.write("damaged.png", png);
    std::string jpeg = read_file(seven_);
    desk.write("cut.jpg", jpeg.substr(0, jpeg.size() / 2));
    jpeg[jpeg.find("\xFF\xC0") + 4] = 3;
    desk.write("damaged.jpg", jpeg);

    VERIFY_REFUSED(Network("no-such-model"), "no-such-model");
    VERIFY_REFUSED(Network("digits", {.isa = "vax"}), "choose from");
    Network network("digits", {.threads = 1});
    VERIFY_REFUSED(network.set_precision("int99"), "int99");
    VERIFY_REFUSED(network.set_precision("conv99", "int8"), "No layer is named");
    VERIFY_REFUSED(network.classify(desk.path("red.bmp")), "neither JPEG nor PNG");
    VERIFY_REFUSED(network.classify(desk.path("damaged.png")), "Cannot decode");
    VERIFY_REFUSED(network.classify(desk.path("damaged.jpg")), "Cannot decode");
    VERIFY_REFUSED(network.classify(desk.path("cut.jpg")), "truncated");
    VERIFY_REFUSED(network.classify(Picture{2, 2, {0, 0, 0}}), "three for each pixel");
    VERIFY_REFUSED(network.run(Tensor{{1, 1, 64, 64}, {0}}), "needs 4096");
    VERIFY_REFUSED(network.run(Tensor{{2}, {0, 0}}), "takes 1×1×64×64");
    VERIFY_REFUSED(network.run(std::vector<Tensor>()), "not 0");
    QCOMPARE(network.classify(seven_, 1)[0].label, "7");
  }
};

LAYERSCOPE_TEST(LibraryTest)

}  // namespace layerscope::testing

#include "library_test.moc"
