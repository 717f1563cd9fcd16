#include "engine/live/feature_maps.h"

#include <numeric>

#include "tests/support/suite.h"

namespace layerscope::testing {

class FeatureMapsTest : public QObject {
  Q_OBJECT

  static Tensor counting(const Shape& shape) {
    Tensor tensor{shape, std::vector<float>(element_count(shape))};
    std::iota(tensor.values.begin(), tensor.values.end(), 0.0F);
    return tensor;
  }

  static Shape layout_of(const Shape& shape, int channel_axis) {
    const FeatureMaps maps = feature_maps_of(0, counting(shape), channel_axis);
    return {maps.count, maps.height, maps.width};
  }

 private slots:
  void lays_out_each_kind_of_tensor() {
    QCOMPARE(layout_of({1, 8, 5, 6}, 1), (Shape{8, 5, 6}));
    QCOMPARE(layout_of({1, 5, 6, 8}, 3), (Shape{8, 5, 6}));
    QCOMPARE(layout_of({1, 4, 2, 5, 6}, -1), (Shape{4, 10, 6}));
    QCOMPARE(layout_of({1, 49, 32}, 2), (Shape{1, 49, 32}));
    QCOMPARE(layout_of({28, 1, 32}, -1), (Shape{1, 28, 32}));
    QCOMPARE(layout_of({1, 1000}, 1), (Shape{1000, 1, 1}));
    QCOMPARE(layout_of({}, -1), (Shape{1, 1, 1}));
  }

  void gathers_channels_that_come_last() {
    QCOMPARE(feature_maps_of(0, counting({1, 2, 2, 2}), 3).values, (std::vector<float>{0, 2, 4, 6, 1, 3, 5, 7}));
  }

  void shows_every_value_once() {
    QVERIFY(rc::check([] {
      const auto shape = *rc::gen::container<Shape>(*rc::gen::inRange(0, 6), rc::gen::inRange<int64_t>(1, 5));
      FeatureMaps maps = feature_maps_of(0, counting(shape), *rc::gen::inRange<int>(-1, std::ssize(shape)));
      RC_ASSERT(maps.count * maps.height * maps.width == element_count(shape));
      std::ranges::sort(maps.values);
      RC_ASSERT(maps.values == counting(shape).values);
    }));
  }
};

LAYERSCOPE_TEST(FeatureMapsTest)

}  // namespace layerscope::testing

#include "feature_maps_test.moc"
