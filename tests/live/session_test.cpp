#include "engine/live/session.h"

#include <QTemporaryDir>
#include <atomic>
#include <cmath>
#include <thread>

#include "engine/platform/locations.h"
#include "engine/vision/image_file.h"
#include "engine/vision/preprocess.h"
#include "engine/workflow/layer_error.h"
#include "engine/workflow/samples.h"
#include "tests/live/models.h"
#include "tests/support/fake_camera/fake_camera.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class SessionTest : public QObject {
  Q_OBJECT

  std::shared_ptr<const Snapshot> now() const { return session_->snapshot(); }

  bool settles() const {
    return QTest::qWaitFor(
        [&] {
          const auto shown = now();
          return !shown->planning && shown->calibrating.name.empty() && shown->opening_source.empty() && shown->frame &&
                 !shown->sqnr_db.empty();
        },
        20000);
  }

  bool starts(const std::shared_ptr<const Model>& model, const std::string& source) {
    session_->set_source(source);
    session_->set_model(model);
    return settles();
  }

  bool streams() const {
    const int64_t frames = now()->frames;
    return QTest::qWaitFor([&] { return now()->frames > frames + 2; });
  }

  bool is_refused(const std::function<void()>& action, const std::string& cause) const {
    const int errors = now()->error_count;
    action();
    return QTest::qWaitFor([&] { return now()->error_count > errors; }) &&
           now()->error.find(cause) != std::string::npos && settles();
  }

  std::string precision_of_layer(int layer) const { return to_string(now()->plan->layers[layer].precision); }
  std::string range_source() const { return now()->plan->recipe.calibration->source; }
  float count() const { return now()->maps ? now()->maps->values[0] : 0; }

  const std::string photos_ = (resource_directory() / "samples" / "photos").string();
  const std::string photo_ = photos_ + "/2-cat.jpg";
  const Precision int8_ = parse_precision("int8");
  std::atomic<int> notifications_ = 0;
  std::unique_ptr<LiveSession> session_;

 private slots:
  void init() {
    session_ = std::make_unique<LiveSession>([this] { ++notifications_; });
  }
  void cleanup() { session_.reset(); }

  void classifies_a_stream_with_moving_maps() {
    QVERIFY(starts(small_classifier(), kSamplePhotos));
    session_->select_layer(1);
    QTRY_VERIFY(now()->maps && !now()->timings_provisional);
    const auto first = now();
    QCOMPARE(first->top.size(), size_t{5});
    QCOMPARE(first->input->width, 16);
    QCOMPARE(first->timings.steps.size(), first->plan->steps.size());
    QCOMPARE((Shape{first->maps->layer, first->maps->count, first->maps->height}), (Shape{1, 8, 12}));
    QTRY_VERIFY(now()->maps->values != first->maps->values && now()->frame_rate > 0);
    QVERIFY(notifications_ >= first->frames);

    session_->select_layer(-1);
    QTRY_VERIFY(!now()->maps);
  }

  void shows_what_the_engine_computes_on_a_still_image() {
    const auto model = small_classifier();
    QVERIFY(starts(model, photo_));
    QVERIFY(std::ranges::all_of(now()->sqnr_db, [](double ratio) { return std::isinf(ratio); }));
    session_->select_layer(1);
    session_->set_precision("second", int8_);
    QVERIFY(settles());
    QCOMPARE(precision_of_layer(1), "int8");

    Planner planner(model);
    Executor exact(planner.plan({}, PlanPurpose::InspectTensors));
    Executor rounded(planner.plan(now()->plan->recipe, PlanPurpose::InspectTensors));
    for (Executor* executor : {&exact, &rounded}) {
      preprocess(read_image(photo_), model->preprocessing, require_picture_input(*model), executor->input());
      executor->run();
    }
    QVERIFY(std::isfinite(now()->sqnr_db[1]));
    QVERIFY(now()->sqnr_db == layer_sqnr_db(exact, rounded));
    QCOMPARE(now()->maps->values, rounded.read(model->graph.layers[1].outputs[0]).values);
    QCOMPARE(now()->top[0].index, top_classes(*model, rounded.output())[0].index);
    QTRY_VERIFY(now()->timings.total.runs >= 10);
    QCOMPARE(now()->frames, 1);
  }

  void keeps_every_quick_change_while_streaming() {
    session_->set_source(kSamplePhotos);
    session_->set_block_fusion(false);
    session_->set_model(small_classifier());
    session_->set_precision("first", int8_);
    session_->set_precision("scores", parse_precision("int4"));
    QVERIFY(settles());
    QCOMPARE(precision_of_layer(0) + precision_of_layer(1) + precision_of_layer(4), "int8fp32int4");
    QVERIFY(!now()->fuse_blocks);
    QVERIFY(streams());
    QCOMPARE(now()->error, "");
  }

  void holds_a_paused_frame_and_still_changes_on_it() {
    QVERIFY(starts(small_classifier(), kSamplePhotos));
    session_->set_paused(true);
    QTRY_VERIFY(now()->paused);
    const auto held = now();
    session_->set_recipe(uniform_recipe(held->model->graph, int8_));
    QVERIFY(settles());
    QCOMPARE(now()->frame, held->frame);
    QVERIFY(now()->top != held->top);
    session_->set_paused(false);
    QVERIFY(streams());
  }

  void finds_ranges_where_it_is_told_and_again_for_new_preprocessing() {
    QVERIFY(starts(small_classifier(), kSamplePhotos));
    QVERIFY(range_source().ends_with("bundled photographs"));
    session_->calibrate_on_stream();
    QVERIFY(settles());
    QVERIFY(range_source().ends_with("of the stream"));
    session_->calibrate_on(photos_);
    session_->set_precision("first", int8_);
    QVERIFY(settles());
    QCOMPARE(range_source(), "8 images in photos");

    session_->set_preprocessing({.pixel_divisor = 1});
    QVERIFY(settles());
    QCOMPARE(now()->model->preprocessing.pixel_divisor, 1.0F);
    QCOMPARE(range_source(), "8 images in photos");
    QVERIFY(now()->plan->recipe.calibration->tensors.at("input:picture").maximum[0] > 100);
  }

  void keeps_the_ranges_that_a_recipe_brings() {
    QVERIFY(starts(small_classifier(), photo_));
    const Recipe saved{{{"first", int8_}}, now()->plan->recipe.calibration};
    session_->set_preprocessing({.invert = true});
    session_->set_recipe(saved);
    QVERIFY(settles());
    QVERIFY(now()->plan->recipe == saved);
  }

  void keeps_what_it_had_after_a_refusal() {
    QVERIFY(starts(small_classifier(), kSamplePhotos));
    const auto before = now();
    const QTemporaryDir empty;
    QVERIFY(is_refused([&] { session_->set_source(photos_ + "/missing.mp4"); }, "No such file"));
    QVERIFY(is_refused([&] { session_->set_precision("third", int8_); }, "no layer \"third\""));
    QVERIFY(is_refused([&] { session_->set_preprocessing({.crop_fraction = 0}); }, "crop fraction"));
    QVERIFY(is_refused([&] { session_->calibrate_on(empty.path().toStdString()); }, "holds no images"));
    QVERIFY(is_refused([&] { session_->set_model(small_classifier("other"), {}, {.plugin = "absent"}); }, "absent"));
    QVERIFY(is_refused([&] { session_->set_recipe({{{"first", int8_}}, std::make_shared<Calibration>()}); }, "range"));
    QCOMPARE(now()->plan, before->plan);
    QCOMPARE(now()->source.name, before->source.name);

    session_->set_precision("second", int8_);
    QVERIFY(settles());
    QCOMPARE(now()->model->name + precision_of_layer(0) + precision_of_layer(1), "smallfp32int8");
    QVERIFY(streams());
  }

  void forgets_the_selection_with_its_model() {
    QVERIFY(starts(small_classifier(), photo_));
    session_->select_layer(1);
    QTRY_VERIFY(now()->maps);
    session_->set_model(frame_counter());
    QVERIFY(settles());
    QVERIFY(!now()->maps);
  }

  void profiles_a_model_without_pictures_or_a_source() {
    session_->set_model(frame_counter());
    session_->select_layer(0);
    session_->set_precision("mix", int8_);
    QTRY_VERIFY(!now()->planning && now()->maps && !now()->timings_provisional);
    QVERIFY(now()->top.empty() && !now()->input);
    QCOMPARE(range_source(), "seeded noise");
    QVERIFY(now()->timings.total.median_ms > 0);
  }

  void carries_state_once_for_each_frame() {
    QVERIFY(starts(frame_counter(), kSamplePhotos));
    session_->select_layer(1);
    QTRY_VERIFY(count() > 5);
    session_->set_paused(true);
    QTRY_VERIFY(now()->paused);
    session_->set_precision("mix", int8_);
    QVERIFY(settles());
    QVERIFY(count() > 5);

    session_->reset_state();
    QTRY_COMPARE(count(), 1.0F);
    QTRY_VERIFY(now()->timings.total.runs >= 10);
    const int64_t frames = now()->frames;
    session_->set_paused(false);
    QVERIFY(streams());
    session_->set_paused(true);
    QTRY_VERIFY(now()->paused);
    QTRY_COMPARE(count(), static_cast<float>(1 + now()->frames - frames));
  }

  void rides_out_an_unplugged_camera() {
    FakeCamera camera;
    QVERIFY(starts(small_classifier(), camera.device()));
    session_->set_source(camera.device());
    QVERIFY(settles());
    camera.set_state(CameraState::Unplugged);
    QTRY_VERIFY(!now()->source_trouble.empty());
    QVERIFY(now()->frame && !now()->top.empty());
    QCOMPARE(now()->frame_rate, 0.0);
    camera.set_state(CameraState::Working);
    QTRY_VERIFY(now()->source_trouble.empty());
    QVERIFY(streams());
    QCOMPARE(now()->error, "");
  }

  void ends_on_the_last_of_any_burst_of_changes() {
    std::mt19937 generator(1);
    const auto model = small_classifier();
    const std::vector<std::function<void()>> changes{
        [&] { session_->set_model(model); },
        [&] { session_->set_source(generator() % 2 == 0 ? kSampleDigits : photo_); },
        [&] { session_->set_precision("second", int8_); },
        [&] { session_->set_preprocessing({.invert = generator() % 2 == 0}); },
        [&] { session_->set_block_fusion(generator() % 2 == 0); },
        [&] { session_->set_paused(generator() % 2 == 0); },
        [&] { session_->select_layer(static_cast<int>(generator() % 9) - 1); },
        [&] { session_->calibrate_on(generator() % 2 == 0 ? photo_ : "missing"); },
        [&] { session_->calibrate_on_stream(); },
    };
    for (int burst = 0; burst < 10; ++burst) {
      QVERIFY(starts(model, photo_));
      for (int step = 0; step < 30; ++step) {
        changes[generator() % changes.size()]();
        std::this_thread::sleep_for(std::chrono::microseconds(generator() % 2000));
      }
      const Recipe last{{{"first", {NumberType::integer(2 + burst), NumberType::integer(8)}}}};
      session_->set_recipe(last);
      QVERIFY(settles());
      QVERIFY(now()->plan->recipe.layers == last.layers);
    }
  }
};

LAYERSCOPE_TEST(SessionTest)

}  // namespace layerscope::testing

#include "session_test.moc"
