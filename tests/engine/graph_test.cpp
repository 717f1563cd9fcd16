#include "engine/graph/cost.h"
#include "engine/graph/shape_rules.h"
#include "tests/support/sketch/sketch.h"
#include "tests/support/suite.h"

namespace layerscope {
namespace {

op::Window line_window(int64_t kernel, int64_t stride, int64_t dilation, int64_t before, int64_t after) {
  return {{kernel}, {stride}, {dilation}, {before}, {after}};
}

}  // namespace

class GraphTest : public QObject {
  Q_OBJECT

 private slots:
  void windows_give_one_output_for_each_place_that_fits() {
    testing::Sketch sketch;
    for (int trial = 0; trial < 500; ++trial) {
      const int64_t size = sketch.between(1, 20);
      const op::Window window = line_window(sketch.between(1, 5), sketch.between(1, 3), sketch.between(1, 3),
                                            sketch.between(0, 3), sketch.between(0, 3));
      int64_t places = 0;
      for (int64_t start = -window.pad_begin[0];
           start + (window.kernel[0] - 1) * window.dilation[0] < size + window.pad_end[0]; start += window.stride[0]) {
        ++places;
      }
      const op::Convolution convolution{.window = window, .weights = sketch.weights({2, 3, window.kernel[0]})};
      if (places == 0) {
        VERIFY_REFUSED(output_shapes(convolution, {{1, 3, size}}), "window is larger");
      } else {
        QCOMPARE(output_shapes(convolution, {{1, 3, size}})[0], (Shape{1, 2, places}));
      }
    }
  }

  void a_layer_that_does_not_fit_is_refused_by_name_and_left_out() {
    testing::Sketch sketch;
    const ValueId picture = sketch.input({1, 3, 8, 8});
    VERIFY_REFUSED(sketch.convolve(picture, sketch.weights({4, 5, 3, 3}), 1), "do not fit 3 input channels");
    VERIFY_REFUSED(sketch.graph.add_layer("squeeze", "reshape", op::Reshape{{7, 7}}, {picture}), "squeeze");
    VERIFY_REFUSED(sketch.layer("concat", op::Concat{4}, {picture, picture}), "has no axis 4");
    QVERIFY(sketch.graph.layers.empty());
  }

  void shapes_broadcast_and_are_bounded() {
    QCOMPARE(broadcast({4, 1, 3}, {5, 1}), (Shape{4, 5, 3}));
    QVERIFY(!testing::refusal_of([] { broadcast({4, 2}, {3}); }).isEmpty());
    QVERIFY(!testing::refusal_of([] { element_count(Shape{int64_t{1} << 40, int64_t{1} << 40}); }).isEmpty());
  }

  void costs_count_textbook_products() {
    testing::Sketch sketch;
    const ValueId features = sketch.convolve(sketch.input({2, 3, 8, 8}), 5);
    sketch.dense(sketch.reshape(sketch.max_pool(features), {2, 80}), 7);
    const auto cost = [&](int layer) { return cost_of(sketch.graph, sketch.graph.layers[layer]); };
    QCOMPARE(cost(0).macs, 2 * 8 * 8 * 5 * 3 * 3 * 3);
    QCOMPARE(cost(0).weights, 5 * 3 * 3 * 3);
    QCOMPARE(cost(1).macs, 0);
    QCOMPARE(cost(1).other_operations, 2 * 5 * 8 * 8);
    QCOMPARE(cost(3).macs, 2 * 80 * 7);
  }

  void codes_round_to_even_and_saturate() {
    const Format format = Format::integer(0, 15, {0.5F}, {3});
    QCOMPARE(format.bits, 4);
    QCOMPARE(format.code_of(0.25F, 0), 3);
    QCOMPARE(format.code_of(0.75F, 0), 5);
    QCOMPARE(format.code_of(-1e30F, 0), 0);
    QCOMPARE(format.code_of(1e30F, 0), 15);
    QCOMPARE(Format::sign({2}).code_of(0, 0), 1);
  }
};

LAYERSCOPE_TEST(GraphTest)

}  // namespace layerscope

#include "graph_test.moc"
