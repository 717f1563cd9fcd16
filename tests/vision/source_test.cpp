#include "engine/vision/source.h"

#include <set>

#include "engine/platform/files.h"
#include "engine/vision/capture.h"
#include "engine/vision/sampling.h"
#include "tests/support/suite.h"
#include "tests/vision/pictures.h"

namespace layerscope::testing {

class SourceTest : public QObject {
  Q_OBJECT

  static Frame next_frame(Source& source) { return source.read().value_or(Frame::blank(64, 48)); }

  Scratch scratch_;

 private slots:
  void loops_a_video() {
    const auto source = open_source(scratch_.video("12:30 clip.avi", 3, 12));
    QCOMPARE(source->info().kind, SourceKind::Video);
    QCOMPARE(source->info().name, "12:30 clip.avi");
    QCOMPARE(source->info().frame_rate, 12.0);
    for (int frame = 0; frame < 7; ++frame) QCOMPARE(frame_number(next_frame(*source)), frame % 3);
  }

  void loops_a_folder_without_its_unreadable_images() {
    write_file(scratch_.path("slides/0.png"), "broken");
    scratch_.grey_image("slides/1.png", 10);
    scratch_.grey_image("slides/2.png", 20);
    const auto source = open_source(scratch_.path("slides/"));
    for (const int level : {10, 20, 10}) QCOMPARE(next_frame(*source).rgb[0], level);
    QCOMPARE(source->info().name, "slides");
    QCOMPARE(source->info().mode, "2 images, 1 unreadable left out");
  }

  void knows_an_image_without_an_ending() {
    std::filesystem::rename(scratch_.grey_image("still.png", 7), scratch_.path("still"));
    const auto source = open_source(scratch_.path("still"));
    QCOMPARE(source->info().kind, SourceKind::Image);
    QCOMPARE(next_frame(*source).rgb[0], 7);
  }

  void moves_the_bundled_samples() {
    for (const char* location : {kSamplePhotos, kSampleDigits}) {
      const auto source = open_source(location);
      QCOMPARE(source->info().frame_rate, 30.0);
      const Frame first = next_frame(*source);
      QVERIFY(first.rgb != next_frame(*source).rgb);
    }
  }

  void names_why_a_source_does_not_open() {
    VERIFY_REFUSED(open_source(""), "No source is named");
    VERIFY_REFUSED(open_source(scratch_.path("missing.mp4")), "No such file");
    VERIFY_REFUSED(open_source(scratch_.path("empty/")), "holds no images");
    write_file(scratch_.path("broken/a.jpg"), "\xFF\xD8\xFF");
    VERIFY_REFUSED(open_source(scratch_.path("broken")), "truncated");
    write_file(scratch_.path("cut.avi"), read_file(scratch_.video("whole.avi", 3, 30)).substr(0, 100));
    VERIFY_REFUSED(open_source(scratch_.path("cut.avi")), "truncated");
    write_file(scratch_.path("notes.txt"), std::string(20000, 'x'));
    VERIFY_REFUSED(open_source(scratch_.path("notes.txt")), "not a video");
  }

  void capture_keeps_only_the_newest_frame() {
    Capture capture(scratch_.video("long.avi", 250, 50), [] {});
    QTRY_VERIFY(capture.status().dropped >= 5);
    const int64_t dropped = capture.status().dropped;
    QVERIFY(frame_number(*capture.take()) >= dropped);
  }

  void capture_delivers_a_still_image_once() {
    Capture capture(scratch_.grey_image("once.png"), [] {});
    QTRY_VERIFY(capture.has_frame());
    QVERIFY(capture.take() != nullptr);
    QTest::qWait(100);
    QVERIFY(capture.take() == nullptr);
  }

  void samples_a_video_evenly() {
    const std::string video = scratch_.video("sampled.avi", 240, 30);
    std::vector<int> numbers;
    const auto note = [&](const Frame& frame) { numbers.push_back(frame_number(frame)); };
    QCOMPARE(sample_frames(video, 3, note), "3 frames of sampled.avi");
    sample_frames(video, 6, note);
    QCOMPARE(numbers, (std::vector{0, 80, 160, 0, 40, 80, 120, 160, 200}));
    QCOMPARE(sample_frames(video, 1000, note), "240 frames of sampled.avi");
  }

  void samples_a_folder_evenly() {
    for (int index = 0; index < 6; ++index) scratch_.grey_image(concatenate("set/", index, ".png"), index);
    write_file(scratch_.path("set/2.png"), "broken");
    std::vector<int> levels;
    QCOMPARE(sample_frames(scratch_.path("set"), 3, [&](const Frame& frame) { levels.push_back(frame.rgb[0]); }),
             "2 images of 6 in set (1 unreadable left out)");
    QCOMPARE(levels, (std::vector{0, 4}));
    VERIFY_REFUSED(sample_frames(scratch_.path("set"), 3, [](const Frame&) { throw Cancelled(); }), "Cancelled");
  }

  void samples_different_crops_of_the_bundled_photographs() {
    std::set<std::vector<uint8_t>> crops;
    QCOMPARE(sample_frames(kSamplePhotos, 20, [&](const Frame& frame) { crops.insert(frame.rgb); }),
             "20 crops of the bundled photographs");
    QCOMPARE(crops.size(), size_t{20});
  }
};

LAYERSCOPE_TEST(SourceTest)

}  // namespace layerscope::testing

#include "source_test.moc"
