#include <cmath>
#include <iomanip>

#include "engine/arrays/permute.h"
#include "tests/models/model_folder.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class DescribedLayersTest : public QObject {
  Q_OBJECT

  ModelFolder folder_;

  Tensor apply(const std::string& layers, const Tensor& input, const Arrays& weights = {}) {
    return run_model(folder_.network(input.shape, layers, weights), {input.values});
  }

  void expect(const std::string& layers, const Tensor& input, const Values& expected, const Arrays& weights = {}) {
    QVERIFY2(nearly_equal(apply(layers, input, weights).values, expected), layers.c_str());
  }

  const Tensor row_{{1, 1, 4}, {1, 2, 3, 4}};
  const Tensor matrix_{{2, 3}, {1, 2, 3, 4, 5, 6}};

 private slots:
  void convolutions_pad_as_asked() {
    const Arrays taps{{"conv.weight", {{1, 1, 3}, {100, 10, 1}}}};
    const std::string conv = R"({"type": "conv", "kernel": 3, )";
    expect(conv + R"("padding": 1})", row_, {12, 123, 234, 340}, taps);
    expect(conv + R"("padding": 1, "padding_mode": "edge"})", row_, {112, 123, 234, 344}, taps);
    expect(conv + R"("padding": 1, "padding_mode": "reflect"})", row_, {212, 123, 234, 343}, taps);
    expect(conv + R"("padding": [[2, 0]], "bias": 1000})", row_, {1001, 1012, 1123, 1234}, taps);
    expect(conv + R"("padding": "same", "stride": 2})", row_, {123, 340}, taps);
    expect(conv + R"("padding": "centered", "dilation": 2})", row_, {13, 24, 130, 240}, taps);
  }

  void transposed_convolutions_read_pytorch_arrays() {
    const Tensor input{{1, 2, 1}, {1, 10}};
    const Arrays taps{{"up.weight", {{2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8}}}};
    const std::string conv = R"({"type": "conv_transpose", "name": "up", "kernel": 2, "stride": 2)";
    expect(conv + R"(, "output_padding": 1})", input, {51, 62, 0, 73, 84, 0}, taps);
    expect(conv + R"(, "groups": 2})", input, {1, 2, 3, 4, 50, 60, 70, 80}, taps);
  }

  void both_layouts_give_the_same_convolution() {
    const Tensor volume = noise({1, 2, 4, 4, 4});
    const Tensor filters = noise({2, 2, 3, 2, 1}, 2);
    for (const std::string type : {"conv", "conv_transpose"}) {
      const std::string conv = concatenate(R"({"kernel": [3, 2, 1], "weight": "w", "type": )", std::quoted(type));
      expect(conv + R"(, "layout": "in_out"})", volume, apply(conv + '}', volume, {{"w", filters}}).values,
             {{"w", permuted(filters, {2, 3, 4, 1, 0})}});
    }
    expect(R"({"type": "conv", "kernel": 1, "groups": "depthwise", "layout": "in_out", "weight": "w"})",
           {{1, 2, 1}, {1, 10}}, {1, 2, 30, 40}, {{"w", {{1, 2, 2}, {1, 2, 3, 4}}}});
  }

  void dense_takes_an_array_for_each_input() {
    expect(R"({"type": "abs", "name": "a"}, {"type": "dense", "from": ["x", "a"], "weight": ["p", "q"]})",
           {{1, 2}, {-1, 2}}, {2119}, {{"p", {{1, 2}, {1, 10}}}, {"q", {{1, 2}, {100, 1000}}}});
  }

  void pools_and_upsamples() {
    expect(R"({"type": "max_pool", "kernel": 3, "round_up": true})", row_, {3, 4});
    expect(R"({"type": "sum_pool", "kernel": 2})", row_, {3, 7});
    expect(R"({"type": "average_pool", "kernel": 2, "padding": 1})", row_, {0.5, 2.5, 2});
    expect(R"({"type": "average_pool", "kernel": 2, "padding": 1, "count_padding": false})", row_, {1, 2.5, 4});
    expect(R"({"type": "global_max_pool"})", row_, {4});
    expect(R"({"type": "upsample", "size": 6})", row_, {1, 1, 2, 3, 3, 4});
    expect(R"({"type": "upsample", "scale": 2, "mode": "linear"})", {{1, 1, 2}, {0, 4}}, {0, 1, 3, 4});
    expect(R"({"type": "upsample", "size": 3, "mode": "linear", "align_corners": true})", {{1, 1, 2}, {0, 4}},
           {0, 2, 4});
  }

  void moves_data() {
    expect(R"({"type": "transpose", "order": [1, 0]})", matrix_, {1, 4, 2, 5, 3, 6});
    expect(R"({"type": "slice", "axis": -1, "step": -2})", matrix_, {3, 1, 6, 4});
    expect(R"({"type": "slice", "axis": 1, "start": 1, "end": -1})", matrix_, {2, 5});
    expect(R"({"type": "repeat", "axis": 2, "times": 2})", row_, {1, 2, 3, 4, 1, 2, 3, 4});
    expect(R"({"type": "repeat", "axis": 2, "times": 2, "each": true})", row_, {1, 1, 2, 2, 3, 3, 4, 4});
    expect(R"({"type": "split", "name": "s", "sizes": [1, 2]}, {"type": "concat", "from": ["s.1", "s.0"]})", matrix_,
           {2, 3, 1, 5, 6, 4});
    expect(R"({"type": "pad", "padding": [[2, 1]], "mode": "reflect"})", row_, {3, 2, 1, 2, 3, 4, 3});
    expect(R"({"type": "pad", "padding": 1, "value": 9})", row_, {9, 1, 2, 3, 4, 9});
    expect(R"({"type": "gather", "axis": 1, "indices": [-1, 0]})", matrix_, {3, 1, 6, 4});
    QCOMPARE(apply(R"({"type": "reshape", "shape": ["batch", -1, 2]})", row_).shape, (Shape{1, 2, 2}));
  }

  void reduces_and_normalises() {
    QCOMPARE(apply(R"({"type": "reduce", "operation": "sum", "axis": [0, 2]})", {{2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8}}),
             (Tensor{{2}, {14, 22}}));
    expect(R"({"type": "layer_norm", "epsilon": 0, "weight": [1, 2], "bias": 1})", {{1, 2}, {3, 7}}, {0, 3});
    expect(R"({"type": "batch_norm", "mean": [1, 2], "variance": 3, "epsilon": 1, "weight": 4, "bias": false})",
           {{1, 2}, {3, 7}}, {4, 10});
    expect(R"({"type": "softmax", "over": "positions"})", {{1, 2, 2}, {0, 0, 5, 5 + std::log(3.0F)}},
           {0.5, 0.5, 0.25, 0.75});
    expect(R"({"type": "lrn", "size": 1, "alpha": 1, "beta": 1})", {{1, 2}, {1, 2}}, {0.5, 0.4F});
  }

  void does_arithmetic() {
    const Tensor signed_pair{{1, 2}, {-2, 2}};
    expect(R"({"type": "leaky_relu", "slope": 0.5})", signed_pair, {-1, 2});
    expect(R"({"type": "prelu", "weight": [2, 3]})", signed_pair, {-4, 2});
    expect(R"({"type": "identity", "activation": {"type": "clip", "max": 1}})", signed_pair, {-2, 1});
    expect(R"({"type": "divide", "from": [6, "x"]})", signed_pair, {-3, 3});
    expect(
        R"({"type": "constant", "name": "c", "value": [1, 0, 1], "shape": [3, 1]}, {"type": "matmul", "from": ["x", "c"]})",
        matrix_, {4, 10});
  }

  void does_logic_on_bits() {
    const std::string bits =
        R"({"type": "identity", "format": "binary"}, {"type": "split", "name": "b", "axis": 0, "parts": 2},)";
    const Tensor table{{2, 4}, {-3, -3, 3, 3, -3, 3, -3, 3}};
    expect(bits + R"({"type": "and", "with": "b.1"})", table, {0, 0, 0, 1});
    expect(bits + R"({"type": "or", "with": "b.1", "format": "uint1"})", table, {0, 1, 1, 1});
    expect(bits + R"({"type": "xor", "with": "b.1", "format": "binary"})", table, {-1, 1, 1, -1});
    expect(bits + R"({"type": "not", "format": "binary"})", table, {1, 1, -1, -1});
  }

  void rounds_to_given_formats() {
    const Tensor input{{1, 3}, {0.26F, -9, 1}};
    expect(R"({"type": "identity", "format": {"type": "int4", "scale": 0.5}})", input, {0.5, -4, 1});
    expect(R"({"type": "identity", "format": {"type": "fx16", "fraction_bits": 2}})", input, {0.25, -9, 1});
    expect(R"({"type": "identity", "format": {"type": "uint8", "scale": [1, 2, 4], "zero": 3}})", input, {0, -6, 0});
    VERIFY_REFUSED(apply(R"({"type": "identity", "format": "int8"})", input), "needs a \"scale\"");
  }

  void reads_weights_as_reals_codes_and_bits() {
    const Tensor input{{1, 3}, {1, 10, 100}};
    const std::string dense = R"({"type": "dense", "outputs": 1, "weight": "w", "weight_format": )";
    const Arrays numbers{{"w", {{1, 3}, {1, -2, 3}}}};
    expect(dense + R"("binary"})", input, {182}, numbers);
    expect(dense + R"("int2"})", input, {270}, numbers);
    expect(dense + R"({"type": "int4", "stored": "codes", "scale": 0.5}})", input, {140.5}, numbers);
    expect(dense + R"({"type": "binary", "stored": "bits"}})", input, {-89}, {{"w", {{1}, {0b1100'0000}}}});
    VERIFY_REFUSED(apply(dense + R"({"type": "int2", "stored": "codes"}})", input, numbers), "3 is not a code");
  }
};

LAYERSCOPE_TEST(DescribedLayersTest)

}  // namespace layerscope::testing

#include "described_layers_test.moc"
