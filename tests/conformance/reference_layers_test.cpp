#include "tests/conformance/example.h"
#include "tests/support/suite.h"

namespace layerscope::conformance {

/// The reference's layers without weights, against results worked out on paper.
class ReferenceLayersTest : public QObject {
  Q_OBJECT

 private slots:
  void matmul_broadcasts_and_scales_once() {
    Example example;
    const int a = example.add_tensor({2, 1, 2}, example.bytes(0.5F, 1), {2, 3, 4, 0});
    const int codes = example.add_tensor({1, 2, 2}, example.bytes(4, 0), {1, 2, 3, 4});
    const int floats = example.floats({1, 2, 2}, {4, 8, 12, 16});
    for (const int b : {codes, floats})
      QCOMPARE(example.result({LS_MATMUL}, {a, b}, {2, 1, 2}), (Elements{14, 20, 0, 4}));
  }

  void pools_treat_padding_and_partial_windows() {
    Example example;
    const int codes = example.add_tensor({1, 1, 4}, example.bytes(3, 10), {9, 7, 12, 14});
    const int floats = example.floats({1, 1, 4}, {-3, -9, 6, 12});
    for (const int x : {codes, floats}) {
      const auto pool = [&](ls_pool_kind kind, int count_padding) {
        return example.result({.operation = LS_POOL, .as = {.pool = {kind, line_window(3, 2, 1, 1, 1), count_padding}}},
                              {x}, {1, 1, 3});
      };
      QCOMPARE(pool(LS_POOL_MAX, 0), (Elements{-3, 12, 12}));
      QCOMPARE(pool(LS_POOL_SUM, 0), (Elements{-12, 9, 12}));
      QCOMPARE(pool(LS_POOL_AVERAGE, 0), (Elements{-6, 3, 12}));
      QCOMPARE(pool(LS_POOL_AVERAGE, 1), (Elements{-4, 3, 6}));
    }
  }

  void elementwise_kinds_broadcast() {
    Example example;
    const std::vector<int32_t> inputs{example.floats({2, 1}, {-4, 2}), example.floats({1, 2}, {2, -1})};
    const std::vector<Elements> wanted{{-2, -5, 4, 1},  {-6, -3, 0, 3}, {-8, 4, 4, -2},        {-2, 4, 1, -2},
                                       {-4, -4, 2, -1}, {2, -1, 2, 2},  {16, -0.25F, 4, 0.5F}, {-8, 4, 2, 2},
                                       {0, 0, 1, 0},    {1, 0, 1, 1},   {1, 0, 0, 1},          {0, 0, 1, 0},
                                       {1, 1, 0, 0},    {1, 1, 1, 0}};
    for (int kind = LS_ADD; kind <= LS_LESS_OR_EQUAL; ++kind) {
      const ls_elementwise settings{static_cast<ls_elementwise_kind>(kind)};
      QCOMPARE(example.result({.operation = LS_ELEMENTWISE, .as = {.elementwise = settings}}, inputs, {2, 2}),
               wanted[kind]);
    }
  }

  void scale_shift_runs_along_its_axis() {
    Example example;
    const ls_scale_shift settings{0, 2, example.keep<float>({2, -3}), example.keep<float>({1, 0}), {LS_ABS}};
    QCOMPARE(example.result({.operation = LS_SCALE_SHIFT, .as = {.scale_shift = settings}},
                            {example.floats({2, 2}, {1, 2, 3, 4})}, {2, 2}),
             (Elements{3, 5, 9, 12}));
  }

  void convert_uses_each_channels_format() {
    Example example;
    const int x = example.add_tensor({2, 2}, example.codes(LS_I16, -99, 99, {1, 10}, {0, -1}, 1), {3, 0, -9, 9});
    QCOMPARE(example.result({LS_CONVERT}, {x}, {2, 2}, example.codes(LS_U8, 0, 15, {2, 4}, {1, 3}, 0)),
             (Elements{3, 6, 1, 15}));
  }

  void only_convert_divides_by_the_scale() {
    Example example;
    // 45.5 / 7 is a tie, which goes to the even 6. The float nearest 1/7 is a little larger than that.
    const int x = example.floats({1}, {45.5F});
    QCOMPARE(example.result({LS_CONVERT}, {x}, {1}, example.bytes(7, 0)), Elements{6});
    QCOMPARE(example.result({LS_ACTIVATE}, {x}, {1}, example.bytes(7, 0)), Elements{7});
  }

  void data_moves_in_row_major_order() {
    Example example;
    const int x = example.floats({1, 2, 3}, {1, 2, 3, 4, 5, 6});
    example.tensors[x].layout = LS_CHANNELS_LAST;
    QCOMPARE(example.result({LS_RESHAPE}, {x}, {1, 3, 2}), (Elements{1, 2, 3, 4, 5, 6}));
    const ls_remap remap{
        {2, 0, 1}, {example.keep<int32_t>({2, -1, 0}), example.keep<int32_t>({0}), example.keep<int32_t>({0, 1})}, 9};
    QCOMPARE(example.result({.operation = LS_REMAP, .as = {.remap = remap}}, {x}, {3, 1, 2}),
             (Elements{3, 6, 9, 9, 1, 4}));
    const int more = example.add_tensor({1, 2, 1}, example.bytes(0.5F, 0), {14, 16});
    QCOMPARE(example.result({.operation = LS_CONCAT, .as = {.axis = 2}}, {more, x}, {1, 2, 4}),
             (Elements{7, 1, 2, 3, 8, 4, 5, 6}));
  }

  void gather_counts_from_either_end() {
    Example example;
    const int x = example.floats({2, 3}, {1, 2, 3, 4, 5, 6});
    const ls_layer layer{.operation = LS_GATHER, .as = {.axis = 1}};
    QCOMPARE(example.result(layer, {x, example.floats({2, 1}, {-1, 0})}, {2, 2, 1}), (Elements{3, 1, 6, 4}));
    const Elements outside = example.result(layer, {x, example.floats({3}, {3, -4, NAN})}, {2, 3});
    QCOMPARE(std::ranges::count_if(outside, [](float value) { return std::isnan(value); }), 6);
  }

  void interpolation_blends_each_axis() {
    Example example;
    const ls_interpolate settings{{example.keep<float>({0.5F, 1}), example.keep<float>({0, 0.25F})}};
    const int x = example.floats({1, 1, 2, 2}, {0, 4, 8, 20});
    QCOMPARE(example.result({.operation = LS_INTERPOLATE, .as = {.interpolate = settings}}, {x}, {1, 1, 2, 2}),
             (Elements{4, 6, 8, 11}));
  }

  void reductions_span_their_axes() {
    Example example;
    const int codes =
        example.add_tensor({2, 2, 2}, example.codes(LS_U8, 0, 255, {1, 2}, {5, 0}, 2), {6, 1, 10, 0, 3, 4, 10, 0});
    const int floats = example.floats({2, 2, 2}, {1, 2, 5, 0, -2, 8, 5, 0});
    const std::vector<Elements> wanted{{9, 10}, {2.25F, 2.5F}, {5, 8}, {-2, 0}, {-50, 0}, {1, 2}, {2, 1}};
    for (int kind = LS_REDUCE_SUM; kind <= LS_REDUCE_ARG_MIN; ++kind) {
      const ls_layer layer{.operation = LS_REDUCE, .as = {.reduce = {static_cast<ls_reduce_kind>(kind), {0, 1}}}};
      for (const int x : {codes, floats}) QCOMPARE(example.result(layer, {x}, {1, 1, 2}), wanted[kind]);
    }
  }

  void softmax_is_stable() {
    Example example;
    const int x = example.floats({2, 2}, {0, 500, std::log(3.0F), 500});
    ls_layer layer{.operation = LS_SOFTMAX, .as = {.softmax = {{0, 0}}}};
    QVERIFY(nearly_equal(example.result(layer, {x}, {2, 2}), {0.25F, 0.5F, 0.75F, 0.5F}));
    layer.as.softmax.logarithm = 1;
    QVERIFY(nearly_equal(example.result(layer, {x}, {2, 2}),
                         {std::log(0.25F), std::log(0.5F), std::log(0.75F), std::log(0.5F)}));
  }

  void layer_norm_uses_the_population_variance() {
    Example example;
    const ls_layer_norm settings{{1, 1}, 7, example.keep<float>({4, 8}), example.keep<float>({0, 1})};
    const int x = example.floats({2, 2}, {1, 7, 5, 5});
    QCOMPARE(example.result({.operation = LS_LAYER_NORM, .as = {.layer_norm = settings}}, {x}, {2, 2}),
             (Elements{-3, 7, 0, 1}));
  }

  void an_even_lrn_window_reaches_forwards() {
    Example example;
    const int x = example.floats({1, 3}, {1, 2, 3});
    for (const float beta : {0.75F, 0.6F}) {
      const Elements given = example.result({.operation = LS_LRN, .as = {.lrn = {2, 4, beta, 6}}}, {x}, {1, 3});
      QVERIFY(nearly_equal(given, {1 / std::pow(16.0F, beta), 2 / std::pow(32.0F, beta), 3 / std::pow(24.0F, beta)}));
    }
  }
};

LAYERSCOPE_TEST(ReferenceLayersTest)

}  // namespace layerscope::conformance

#include "reference_layers_test.moc"
