#include <QJsonArray>
#include <QJsonDocument>
#include <QTableView>

#include "engine/load/catalog.h"
#include "engine/simulate/simulation.h"
#include "engine/vision/image_file.h"
#include "gui/layers/layer_model.h"
#include "gui/maps/map_grid.h"
#include "gui/style/text.h"
#include "gui/style/theme.h"
#include "gui/widgets/line_label.h"
#include "tests/gui/bench.h"
#include "tests/support/fake_camera/fake_camera.h"

namespace layerscope::gui {

class StoryTest : public QObject {
  Q_OBJECT

  /// Whether `action` brings a message with this cause, while model, precision and stream stay.
  static bool survives(Bench& bench, const std::function<void()>& action, const QString& cause) {
    const auto plan = bench.now().plan;
    const std::string source = bench.now().source.name;
    action();
    const bool told = Bench::wait_for([&] { return !bench.message().isEmpty(); }) && bench.message().contains(cause);
    if (!told) qWarning() << "The message was" << bench.message();
    return told && bench.streams() && bench.now().plan == plan && bench.now().source.name == source;
  }

  static QString write(const QString& path, const QByteArray& bytes) {
    QFile file(path);
    file.open(QIODevice::WriteOnly);
    file.write(bytes);
    return path;
  }

  static QByteArray read(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
  }

 private slots:
  void init() { Bench::forget_sessions(); }

  void goes_from_camera_to_report() {
    const testing::FakeCamera camera({.picture = Bench::sample("digits/7-written.jpg").toStdString()});
    Bench bench({}, {});
    QVERIFY(bench.settles());
    QCOMPARE(bench.workbench.model_options().model, kOfflineModel);
    QCOMPARE(bench.message(), "");
    QCOMPARE(bench.now().source.kind, SourceKind::Camera);
    QCOMPARE(bench.now().top.size(), 5);
    QCOMPARE(bench.now().top[0].label, "7");
    QVERIFY(Bench::wait_for([&] { return bench.find<LineLabel>("Frame rate")->text().contains("frames/s · age"); }));

    auto* grid = bench.find<MapGrid>("Feature maps");
    bench.click("conv3", LayerModel::kName);
    QVERIFY(Bench::wait_for([&] { return grid->maps() && grid->maps()->layer == 2; }));
    const QImage maps = grid->grab().toImage();
    QVERIFY(Bench::wait_for([&] { return grid->grab().toImage() != maps; }));

    QVERIFY(Bench::wait_for([&] { return bench.workbench.simulation() != nullptr; }));
    const auto shown = [&](int column) { return bench.cell("conv3", column).data().toString(); };
    const QString float_kernel = shown(LayerModel::kKernel);
    const double float_use = bench.workbench.simulation()->layers[2].utilization;
    const Latency float_time = bench.now().timings.steps[bench.now().plan->layers[2].step];
    QCOMPARE(shown(LayerModel::kError), "exact");

    bool stream_stopped = false;
    connect(&bench.workbench, &Workbench::snapshot_changed, this,
            [&] { stream_stopped |= bench.now().frame_rate == 0; });
    bench.click("conv3", LayerModel::kPrecision);
    Bench::pick("int8");
    QVERIFY(bench.settles() && bench.streams());
    QVERIFY(!stream_stopped);
    QCOMPARE(bench.now().top[0].label, "7");
    QCOMPARE(shown(LayerModel::kPrecision), "int8");
    QCOMPARE(bench.cell("conv5", LayerModel::kPrecision).data(), "fp32");
    QVERIFY(shown(LayerModel::kKernel) != float_kernel && shown(LayerModel::kKernel).startsWith("cpu"));
    QVERIFY(shown(LayerModel::kMedian).endsWith('s') && shown(LayerModel::kError).endsWith(" dB"));
    QVERIFY(bench.now().timings.steps[bench.now().plan->layers[2].step].median_ms != float_time.median_ms);
    QVERIFY(Bench::wait_for([&] { return bench.workbench.simulation()->layers[2].utilization != float_use; }));
    QVERIFY(shown(LayerModel::kUtilisation).endsWith('%'));
    QVERIFY(bench.find<QWidget>("Core array pane")->isVisible());

    for (const QString& path : {bench.folder.filePath("report.json"), bench.folder.filePath("report.html")}) {
      Bench::answer_path(path);
      bench.find<QAction>("Export report")->trigger();
      QVERIFY(Bench::wait_for([&] { return QFile::exists(path); }));
    }
    const QJsonObject report = QJsonDocument::fromJson(read(bench.folder.filePath("report.json"))).object();
    QStringList int8_rows;
    for (const auto& row : report["layers"].toArray()) {
      if (row.toObject()["precision"] == "int8" && row.toObject()["macs"].toInteger() > 0) {
        int8_rows += row.toObject()["name"].toString();
      }
    }
    QCOMPARE(int8_rows, QStringList{"conv3"});
    QVERIFY(report["simulation"]["cycles"].toInteger() > 0);
    const QByteArray page = read(bench.folder.filePath("report.html"));
    QVERIFY(page.contains("conv3") && !page.contains("data:image/jpeg") && !page.contains("data:image/png"));
  }

  void exports_a_model_that_opens_at_its_precision() {
    Bench bench;
    bench.workbench.set_network_precision(parse_precision("int8"));
    QVERIFY(bench.settles());
    const QString path = bench.folder.filePath("handed-over.onnx");
    Bench::answer_path(path);
    bench.find<QAction>("Export as ONNX")->trigger();
    QVERIFY(Bench::wait_for([&] { return QFile::exists(path); }));
    bench.workbench.open_model(path);
    QVERIFY(Bench::wait_for([&] { return bench.now().model->name == "handed-over" && !bench.now().top.empty(); }));
    QCOMPARE(bench.now().model->labels.size(), 10);
    QVERIFY(std::ranges::count(bench.now().plan->steps, "int8", &Step::precision) > 0);
  }

  void plays_samples_that_suit_the_model_without_a_camera() {
    Bench bench("digits", {});
    QCOMPARE(bench.now().source.name, "bundled digits");
    bench.workbench.open_model("mobilenetv3-small");
    QVERIFY(Bench::wait_for([&] { return bench.now().source.name == "bundled photographs"; }));
    QVERIFY(Bench::wait_for([&] { return bench.find<LineLabel>("Figures")->text().startsWith("Random weights"); }));
  }

  void names_the_cause_and_keeps_what_it_had() {
    Bench bench;
    const QString cut_picture =
        write(bench.folder.filePath("cut.jpg"), read(Bench::sample("digits/3-written.jpg")).left(2000));
    const QString cut_model = write(bench.folder.filePath("cut.onnx"), "\x08\x07\x3a\x7f\x0a");
    const QString strange_model = write(bench.folder.filePath("strange.json"),
                                        R"({"version": 1, "inputs": {"x": [1, 4]}, "layers": [{"type": "warp"}]})");
    QVERIFY(survives(
        bench, [&] { bench.drop({cut_picture}); }, "truncated"));
    QVERIFY(survives(
        bench, [&] { bench.drop({cut_model}); }, "cut.onnx"));
    QVERIFY(survives(
        bench, [&] { bench.drop({strange_model}); }, "warp"));
    QVERIFY(survives(
        bench, [&] { bench.workbench.open_model("absent.onnx"); }, "absent.onnx"));
    QVERIFY(survives(
        bench, [&] { bench.workbench.open_model(kFirstHubModel); }, "HF_HUB_OFFLINE"));
    QVERIFY(survives(
        bench, [&] { bench.workbench.open_source("/dev/video0"); }, "/dev/video0"));
    QVERIFY(survives(
        bench, [&] { bench.workbench.calibrate_on(bench.folder.filePath("absent")); }, "absent"));
    QVERIFY(survives(
        bench, [&] { bench.type("Deviation", "0"); }, "deviation"));
    QVERIFY(survives(
        bench, [&] { bench.type("Mean", "half"); }, "not a number"));
    QVERIFY(bench.settles());
    QVERIFY(!bench.find<QAction>("Undo")->isEnabled());
    QVERIFY(!bench.workbench.has_unsaved_tuning());
  }

  void refuses_ranges_from_a_covered_lens() {
    Bench bench;
    write_image(to_path(bench.folder.filePath("black.png")), Frame::blank(64, 48));
    bench.drop({bench.folder.filePath("black.png")});
    QVERIFY(Bench::wait_for([&] { return bench.now().source.kind == SourceKind::Image; }));
    bench.workbench.calibrate_on_stream();
    QVERIFY(Bench::wait_for([&] { return bench.message().contains("lens covered"); }) && bench.settles());
    QVERIFY(bench.find<LineLabel>("Ranges")->text().contains("bundled digits"));
  }

  void says_when_the_camera_holds_the_rate_down() {
    const testing::FakeCamera camera({.yuyv_rate = 2, .mjpg_rate = 2});
    Bench bench("digits", {});
    QVERIFY(Bench::wait_for([&] { return bench.find<LineLabel>("Frame rate")->text().contains("by the camera"); }));
  }

  void previews_the_channels_as_the_network_gets_them() {
    const QTemporaryDir folder;
    Frame red = Frame::blank(1, 1);
    red.rgb[0] = 255;
    write_image(folder.filePath("red.png").toStdString(), red);
    Bench bench("cnv", folder.filePath("red.png"));
    const auto shows = [&](QColor colour) {
      return Bench::wait_for(
          [&] { return bench.find<QWidget>("Input preview")->grab().toImage().pixelColor(48, 48) == colour; });
    };
    QVERIFY(shows(Qt::red));
    bench.choose("Channel order", "BGR");
    QVERIFY(shows(Qt::blue));
  }

  void shows_a_banner_while_the_camera_is_away() {
    testing::FakeCamera camera;
    Bench bench("digits", {});
    auto* picture = bench.find<QWidget>("Live picture");
    const auto has_banner = [&] {
      return picture->grab().toImage().pixelColor(1, 1) == tone_fill(Tone::Warning, picture->palette());
    };
    QVERIFY(!has_banner());
    camera.set_state(testing::CameraState::Unplugged);
    QVERIFY(Bench::wait_for(has_banner));
    camera.set_state(testing::CameraState::Working);
    QVERIFY(bench.streams() && !has_banner());
  }

  void plays_samples_when_the_only_camera_is_busy() {
    testing::FakeCamera camera;
    camera.set_state(testing::CameraState::Busy);
    Bench bench("digits", {});
    QVERIFY2(bench.message().contains("busy"), qPrintable(bench.message()));
    QVERIFY(bench.streams());
  }
};

LAYERSCOPE_TEST(StoryTest)

}  // namespace layerscope::gui

#include "story_test.moc"
