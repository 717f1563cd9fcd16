#include "engine/vision/cameras.h"
#include "engine/vision/capture.h"
#include "tests/support/fake_camera/fake_camera.h"
#include "tests/support/suite.h"
#include "tests/vision/pictures.h"

namespace layerscope::testing {

class CameraTest : public QObject {
  Q_OBJECT

  static bool shows_the_bars(Source& source) {
    std::optional<Frame> frame;
    while (!frame) frame = source.read();
    return looks_like(frame->pixel(100, 240), {255, 0, 0}) && looks_like(frame->pixel(320, 240), {0, 255, 0}) &&
           looks_like(frame->pixel(540, 240), {0, 0, 255});
  }

  static bool is_troubled_by(const Capture& capture, const std::string& cause) {
    return capture.status().trouble.find(cause) != std::string::npos;
  }

  static void verify_recovery(Capture& capture, FakeCamera& camera) {
    capture.take();
    QTest::qWait(150);
    QVERIFY2(!capture.has_frame(), "an old frame was repeated");
    camera.set_state(CameraState::Working);
    QTRY_VERIFY(capture.has_frame() && capture.status().trouble.empty());
  }

  static constexpr CaptureTimes kImpatient{.stall = std::chrono::milliseconds(200),
                                           .reopen = std::chrono::minutes(1),
                                           .first_retry = std::chrono::milliseconds(20)};

 private slots:
  void lists_a_camera_without_its_metadata_device() {
    QVERIFY(list_cameras().empty());
    const FakeCamera camera;
    const std::vector<Camera> cameras = list_cameras();
    QCOMPARE(cameras.size(), size_t{1});
    QCOMPARE(cameras[0].device, camera.device());
    QCOMPARE(cameras[0].name, FakeCamera::kName);
  }

  void takes_mjpg_only_where_it_is_faster() {
    for (const auto& [yuyv_rate, mjpg_rate, mode] :
         {std::tuple{30, 30, "640×480 YUYV"}, {9, 30, "640×480 MJPG"}, {20, 15, "640×480 YUYV"}}) {
      const FakeCamera camera({.yuyv_rate = yuyv_rate, .mjpg_rate = mjpg_rate});
      const auto source = open_source("0");
      QCOMPARE(source->info().mode, mode);
      QCOMPARE(source->info().frame_rate, static_cast<double>(std::max(yuyv_rate, mjpg_rate)));
      QVERIFY(shows_the_bars(*source));
    }
  }

  void names_why_a_camera_does_not_open() {
    FakeCamera camera;
    VERIFY_REFUSED(open_source("7"), "/dev/video7: it is not connected");
    VERIFY_REFUSED(open_source(camera.metadata_device()), "metadata");
    camera.set_state(CameraState::Busy);
    VERIFY_REFUSED(open_source(camera.device()), "busy");
    camera.set_state(CameraState::Forbidden);
    VERIFY_REFUSED(open_source(camera.device()), "permission");
  }

  void reports_a_stall_until_frames_return() {
    FakeCamera camera;
    Capture capture(
        camera.device(), [] {}, kImpatient);
    QTRY_VERIFY(capture.has_frame());
    camera.set_state(CameraState::Stalled);
    QTRY_VERIFY(is_troubled_by(capture, "stalled"));
    verify_recovery(capture, camera);
  }

  void reopens_a_camera_that_stays_stalled() {
    FakeCamera camera;
    CaptureTimes times = kImpatient;
    times.reopen = 2 * times.stall;
    Capture capture(
        camera.device(), [] {}, times);
    const int attempts = camera.open_attempts();
    camera.set_state(CameraState::Stalled);
    QTRY_VERIFY(camera.open_attempts() > attempts);
    verify_recovery(capture, camera);
  }

  void reconnects_after_unplugging() {
    FakeCamera camera;
    Capture capture(
        camera.device(), [] {}, kImpatient);
    QTRY_VERIFY(capture.has_frame());
    camera.set_state(CameraState::Unplugged);
    QTRY_VERIFY(is_troubled_by(capture, "not connected"));
    verify_recovery(capture, camera);
    QVERIFY2(camera.open_attempts() < 20, "it tried without backing off");
  }

  void follows_a_camera_that_returns_under_another_number() {
    FakeCamera camera;
    Capture capture(
        camera.device(), [] {}, kImpatient);
    camera.set_state(CameraState::Unplugged);
    QTRY_VERIFY(is_troubled_by(capture, "not connected"));
    camera.set_state(CameraState::Moved);
    QTRY_VERIFY(capture.status().trouble.empty());
    QVERIFY(capture.status().info.name.ends_with("(/dev/video2)"));
  }
};

LAYERSCOPE_TEST(CameraTest)

}  // namespace layerscope::testing

#include "camera_test.moc"
