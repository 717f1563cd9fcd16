#include <layerscope/elementary.h>

#include "tests/conformance/example.h"
#include "tests/support/suite.h"

namespace layerscope::conformance {
namespace {

ls_product float_rows(Example& example, int64_t rows, const Elements& weights, float offset = 0) {
  return {.weights = example.weights(LS_WEIGHTS_F32, 32, rows, weights),
          .offset = example.keep(Elements(rows, offset))};
}

ls_product integer_rows(Example& example, int bits, int64_t rows, const Elements& codes, int32_t bias = 0,
                        float multiplier = 1) {
  return {example.weights(bits == 1 ? LS_WEIGHTS_SIGN : LS_WEIGHTS_INTEGER, bits, rows, codes),
          example.keep(std::vector(rows, bias)), example.keep(Elements(rows, multiplier)),
          example.keep(Elements(rows, 0))};
}

ls_epilogue bounded(Example& example, int64_t rows, float low = -kit::kInfinity, float high = kit::kInfinity) {
  return {.low = example.keep(Elements(rows, low)), .high = example.keep(Elements(rows, high))};
}

ls_layer layer_of(const ls_convolution& settings) {
  return {.operation = LS_CONVOLUTION, .as = {.convolution = settings}};
}
ls_layer layer_of(const ls_dense& settings) { return {.operation = LS_DENSE, .as = {.dense = settings}}; }
ls_layer layer_of(const ls_recurrent& settings) { return {.operation = LS_RECURRENT, .as = {.recurrent = settings}}; }

}  // namespace

/// The reference's layers with weights, against results worked out on paper.
class ReferenceWeightsTest : public QObject {
  Q_OBJECT

 private slots:
  void convolution_rows_run_over_channels_then_taps() {
    Example example;
    const int x = example.floats({1, 2, 2, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2});
    ls_convolution settings{float_rows(example, 1, {1, 10, 100, 1000, 0, 10000, 0, 0}, 0.5F),
                            bounded(example, 1),
                            {{1, 2, 2}, {1, 1, 1}, {1, 1, 1}},
                            1};
    QCOMPARE(example.result(layer_of(settings), {x}, {1, 1, 1, 2}), (Elements{85421.5F, 96532.5F}));
    settings = {float_rows(example, 2, {1, 10, 100, 1000, 0, 1, 0, 0}), bounded(example, 2), settings.window, 2};
    QCOMPARE(example.result(layer_of(settings), {x}, {1, 2, 1, 2}), (Elements{5421, 6532, 8, 9}));
  }

  void convolution_pads_strides_and_dilates() {
    Example example;
    const int x = example.floats({1, 1, 4}, {1, 2, 3, 4});
    ls_convolution settings{float_rows(example, 1, {100, 10, 1}), bounded(example, 1), line_window(3, 3, 2, 2, 2), 1};
    QCOMPARE(example.result(layer_of(settings), {x}, {1, 1, 2}), (Elements{13, 240}));
    settings.padding = LS_PAD_EDGE;
    QCOMPARE(example.result(layer_of(settings), {x}, {1, 1, 2}), (Elements{113, 244}));
    settings.padding = LS_PAD_REFLECT;
    QCOMPARE(example.result(layer_of(settings), {x}, {1, 1, 2}), (Elements{313, 242}));
  }

  void transposed_convolution_spreads_each_input() {
    Example example;
    const int x = example.floats({1, 1, 2}, {1, 2});
    const ls_convolution settings{
        float_rows(example, 1, {1, 10, 100}), bounded(example, 1), line_window(3, 2, 1, 1, -1), 1, LS_PAD_ZERO, 1};
    QCOMPARE(example.result(layer_of(settings), {x}, {1, 1, 5}), (Elements{10, 102, 20, 200, 0}));
  }

  void zero_padding_adds_nothing_to_codes_or_signs() {
    Example example;
    const int codes = example.add_tensor({1, 1, 3}, example.bytes(0.5F, 100), {101, 98, 103});
    const int signs = example.add_tensor({1, 1, 3}, example.codes(LS_BIT, -1, 1, {2}, {0}), {1, -1, -1});
    const ls_layer layer = layer_of(
        ls_convolution{integer_rows(example, 1, 1, {1, -1, 1}), bounded(example, 1), line_window(3, 1, 1, 1, 1), 1});
    QCOMPARE(example.result(layer, {codes}, {1, 1, 3}), (Elements{-3, 6, -5}));
    QCOMPARE(example.result(layer, {signs}, {1, 1, 3}), (Elements{-2, 1, 0}));
    QCOMPARE(example.result(layer, {signs}, {1, 1, 3}, example.tensors[signs].format), (Elements{-1, 1, 1}));
  }

  void epilogue_takes_its_steps_in_order() {
    Example example;
    const int x = example.add_tensor({4, 1}, example.bytes(9, 10), {11, 13, 0, 255});
    const int residual = example.add_tensor({4, 1}, example.bytes(9, 3), {4, 4, 3, 3});
    ls_dense settings{integer_rows(example, 4, 1, {5}, 1, 0.5F), bounded(example, 1, -20, 100)};
    settings.product.weights.zero = example.keep<int32_t>({2});
    settings.epilogue.residual_multiplier = example.keep<float>({3});
    settings.epilogue.activation = {LS_LEAKY_RELU, 0.5F};
    settings.epilogue.output_multiplier = example.keep<float>({0.5F});
    // Sums 4, 10, −29 and 736 become 5, 8, −14.5 and 368, then 2.5, 4, −3.625 and 184.
    QCOMPARE(example.result(layer_of(settings), {x, residual}, {4, 1}, example.bytes(9, 21)),
             (Elements{23, 25, 17, 121}));
  }

  void integer_sums_do_not_wrap() {
    Example example;
    const int x = example.add_tensor({8}, example.codes(LS_I16, -32768, 32767, {1}, {0}), Elements(8, -32768));
    const ls_dense settings{integer_rows(example, 16, 1, Elements(8, -32768), 1024), bounded(example, 1)};
    QCOMPARE(example.result(layer_of(settings), {x}, {1}), Elements{0x1p33F + 1024});
  }

  void integer_weights_need_codes() {
    Example example;
    const ls_dense settings{integer_rows(example, 8, 1, {1}), bounded(example, 1)};
    VERIFY_REFUSED(example.result(layer_of(settings), {example.floats({1}, {1})}, {1}), "need an integer input");
  }

  void simple_cell_runs_either_way_and_rounds_its_state() {
    Example example;
    const std::vector<int32_t> inputs{example.floats({3, 1, 1}, {1, 2, 3}), example.floats({1, 1}, {4})};
    ls_recurrent cell{LS_CELL_SIMPLE, float_rows(example, 1, {1}), float_rows(example, 1, {10}), {LS_F32}};
    const auto run = [&] { return example.results(layer_of(cell), inputs, {{3, 1, 1}, {1, 1}}); };
    QCOMPARE(run(), (std::vector<Elements>{{41, 412, 4123}, {4123}}));
    cell.backward = 1;
    QCOMPARE(run(), (std::vector<Elements>{{4321, 432, 43}, {4321}}));
    cell.hidden_format = example.bytes(4, 0);
    QCOMPARE(run(), (std::vector<Elements>{{4401, 442, 43}, {4401}}));
  }

  void lstm_gates_are_input_forget_candidate_output() {
    Example example;
    const std::vector<int32_t> inputs{example.floats({1, 1, 1}, {1}), example.floats({1, 1}, {2}),
                                      example.floats({1, 1}, {10})};
    const ls_recurrent cell{LS_CELL_LSTM,
                            float_rows(example, 4, {2, 3, -7, 5}),
                            float_rows(example, 4, {0, 0, 0, 1}),
                            {LS_F32},
                            {},
                            {LS_ABS},
                            {LS_CLAMP, 0, 40}};
    // c = 3·10 + 2·|−7| and h = (5 + 2)·min(c, 40).
    QCOMPARE(example.results(layer_of(cell), inputs, {{1, 1, 1}, {1, 1}, {1, 1}}),
             (std::vector<Elements>{{280}, {280}, {44}}));
  }

  void gru_resets_before_or_after_the_product() {
    Example example;
    const std::vector<int32_t> inputs{example.floats({1, 1, 1}, {1}), example.floats({1, 1}, {4})};
    ls_recurrent cell{
        LS_CELL_GRU, float_rows(example, 3, {-1.75F, -1.5F, 1}), float_rows(example, 3, {0, 0, 3}, 2), {LS_F32}};
    // z = 1/4 and r = 1/2, so h = 1 + 3/4·n, with n = 1 + (3·2 + 2) or 1 + (3·4 + 2)/2.
    QCOMPARE(example.results(layer_of(cell), inputs, {{1, 1, 1}, {1, 1}})[1], Elements{7.75F});
    cell.reset_after_product = 1;
    QCOMPARE(example.results(layer_of(cell), inputs, {{1, 1, 1}, {1, 1}})[1], Elements{7});
  }
};

LAYERSCOPE_TEST(ReferenceWeightsTest)

}  // namespace layerscope::conformance

#include "reference_weights_test.moc"
