#include "tests/gui/bench.h"
#include "tests/support/fake_camera/fake_camera.h"
#include "tests/support/window/random_use.h"

namespace layerscope::gui {

class SoakTest : public QObject {
  Q_OBJECT

 private slots:
  /// `./run check soak` does the same for an hour, and watches memory and stalls.
  void ends_in_working_order_after_random_use() {
    Bench::forget_sessions();
    const testing::FakeCamera camera;
    Bench bench;
    RandomUse use(bench.window, {"digits", "digits-binary", "absent.onnx"},
                  {kSampleDigits, kSamplePhotos, "/dev/video0", Bench::sample("photos/2-cat.jpg"), "absent.mp4"});
    for (int step = 0; step < 250; ++step) {
      use.act();
      QTest::qWait(step % 4 * 10);
    }
    bench.workbench.session().set_paused(false);
    bench.workbench.open_source(kSampleDigits);
    QVERIFY(bench.settles() && bench.streams());
    QVERIFY(bench.workbench.history().current().recipe.layers == bench.now().plan->recipe.layers);

    bench.workbench.open_model("digits");
    bench.workbench.open_source(Bench::sample("digits/3-written.jpg"));
    QVERIFY(bench.settles());
    QVERIFY(Bench::wait_for([&] { return bench.now().source.kind == SourceKind::Image; }));
    QCOMPARE(bench.now().top[0].label, "3");
  }
};

LAYERSCOPE_TEST(SoakTest)

}  // namespace layerscope::gui

#include "soak_test.moc"
