#include "tests/simplify/equivalence.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class QuantisedTest : public QObject {
  Q_OBJECT

  static Format nibbles(float scale = 0.5F) { return Format::integer(0, 15, {scale}, {5}); }

  static op::Weights signs(Sketch& s, const Shape& shape) {
    Tensor tensor = s.tensor(shape);
    for (float& weight : tensor.values) weight = s.between(0, 1) == 0 ? -1 : 1;
    return {std::make_shared<const Tensor>(std::move(tensor))};
  }

  static ValueId pooled_block(Sketch& s, ValueId x, std::vector<float> scales) {
    const ValueId y = s.convolve(s.transpose(x, {0, 3, 1, 2}), signs(s, {3, 3, 3, 3}), 1);
    return s.binarise(s.transpose(s.batch_norm(s.max_pool(y), std::move(scales)), {0, 2, 3, 1}));
  }

 private slots:
  void rounds_in_the_producer_but_not_in_an_input() {
    Sketch s;
    const ValueId y = s.relu(s.convolve(s.convert(s.input({1, 2, 4, 4}), nibbles()), 2));
    const ValueId pooled = s.convert(s.max_pool(s.convert(s.convert(y, nibbles(2)), nibbles(2))), nibbles(2));
    VERIFY_SIMPLIFIES_TO(s, s.reshape(pooled, {1, 8}), "convert conv pool reshape");
    for (const int layer : {1, 2, 3}) QCOMPARE(output_format_at(s.graph, layer), nibbles(2));
  }

  void keeps_every_rounding_point() {
    Sketch s;
    const ValueId y = s.batch_norm(s.convert(s.dense(s.input({4, 6}), 2), nibbles()), {2, 4});
    VERIFY_SIMPLIFIES_TO(s, s.convert(s.convert(y, nibbles(2)), nibbles(4)), "dense norm convert_3");
  }

  void shares_equal_converts_of_one_value() {
    Sketch s;
    const ValueId y = s.dense(s.input({2, 4}), 4);
    s.output(s.dense(s.convert(y, nibbles()), 2));
    VERIFY_SIMPLIFIES_TO(s, s.dense(s.convert(y, nibbles()), 2), "dense dense_2 dense_3");
  }

  void does_not_round_a_fill_that_the_format_lacks() {
    Sketch s;
    VERIFY_SIMPLIFIES_TO(s, s.pad(s.binarise(s.input({2, 4})), 1, 1, 1), "activate_2 pad");
    QCOMPARE(output_format_at(s.graph, 1), Format());
  }

  void folds_a_batch_norm_without_moving_a_code() {
    Sketch s;
    op::Weights weights = s.weights({2, 2, 3, 3});
    weights.given_format = nibbles();
    const ValueId y = s.convolve(s.convert(s.input({1, 2, 4, 4}), nibbles()), weights, 1);
    VERIFY_SIMPLIFIES_TO(s, s.batch_norm(y, {0.3F, -7}), "convert conv");
    const op::Weights& folded = operation_at<op::Convolution>(s.graph, 1).weights;
    QCOMPARE(folded.given_format.scales, (std::vector{0.15F, -3.5F}));
    for (int index = 0; index < 36; ++index) {
      QCOMPARE(folded.given_format.code_of(folded.tensor->values[index], index / 18),
               nibbles().code_of(weights.tensor->values[index], 0));
    }
  }

  void keeps_a_batch_norm_that_the_weights_cannot_take() {
    for (const auto& [format, scale] : {std::pair{nibbles(), 0.0F}, std::pair{Format::float16(), 0.3F}}) {
      Sketch s;
      const op::Weights weights{s.weights({2, 2, 1, 1}).tensor, format};
      VERIFY_SIMPLIFIES_TO(s, s.batch_norm(s.convolve(s.input({1, 2, 4, 4}), weights, 0), {scale, 1}), "conv norm");
    }
  }

  void makes_a_binary_network_of_signs() {
    Sketch s;
    const ValueId maps = pooled_block(s, pooled_block(s, s.input({1, 8, 8, 3}), {1, 2, 0.5F}), {0.5F, 1, 1});
    const ValueId hidden = s.layer("dense", op::Dense{signs(s, {4, 12})}, {s.reshape(maps, {1, 12})});
    const ValueId scores =
        s.layer("dense", op::Dense{signs(s, {2, 4})}, {s.binarise(s.batch_norm(hidden, {1, -1, 2, -2}))});
    VERIFY_SIMPLIFIES_TO(s, scores, "transpose conv pool conv_2 pool_2 transpose_4 reshape dense dense_2");
    for (int layer = 1; layer < 8; ++layer) QCOMPARE(output_format_at(s.graph, layer), Format::sign({1}));
    for (const int layer : {1, 3, 7, 8}) {
      QCOMPARE(weights_of(s.graph.layers[layer].operation)[0]->given_format.encoding, Encoding::Sign);
    }
  }

  void keeps_a_negative_threshold_after_the_pool() {
    Sketch s;
    VERIFY_SIMPLIFIES_TO(s, pooled_block(s, s.input({1, 8, 8, 3}), {1, -2, 1}), "transpose conv pool norm transpose_2");
    QCOMPARE(output_format_at(s.graph, 3), Format::sign({1}));
  }

  void does_not_call_a_box_filter_binary() {
    Sketch s;
    const op::Weights box{std::make_shared<const Tensor>(Tensor{{1, 1, 2, 2}, std::vector(4, 0.25F)})};
    VERIFY_SIMPLIFIES_TO(s, s.convolve(s.input({1, 1, 4, 4}), box, 0), "conv");
    QCOMPARE(operation_at<op::Convolution>(s.graph, 0).weights.given_format, Format());
  }
};

LAYERSCOPE_TEST(QuantisedTest)

}  // namespace layerscope::testing

#include "quantised_test.moc"
