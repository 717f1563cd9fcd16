#include "engine/simplify/simplify.h"
#include "tests/simplify/equivalence.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class FusionTest : public QObject {
  Q_OBJECT
  using enum op::Elementwise::Kind;

 private slots:
  void fuses_a_residual_block() {
    Sketch s;
    const ValueId x = s.input({1, 3, 5, 5});
    const ValueId inner = s.relu(s.batch_norm(s.convolve(x, 3), {2, -1, 0}));
    const ValueId sum = s.combine(Add, s.batch_norm(s.convolve(inner, 3), {1, 3, -2}), x);
    VERIFY_SIMPLIFIES_TO(s, s.relu(sum), "conv conv_2");
    QCOMPARE(s.graph.layers[0].sources, (std::vector<std::string>{"conv", "norm", "activate"}));
    QCOMPARE(s.graph.layers[1].inputs.at(1), s.graph.inputs[0].value);
  }

  void gives_the_residual_to_the_later_product() {
    Sketch s;
    const ValueId x = s.input({2, 4});
    const ValueId early = s.dense(x, 3);
    const ValueId late = s.dense(x, 3);
    VERIFY_SIMPLIFIES_TO(s, s.combine(Add, early, late), "dense dense_2");
    QCOMPARE(s.graph.layers[1].inputs.at(1), s.graph.layers[0].outputs[0]);
  }

  void delays_a_product_until_its_residual_is_ready() {
    Sketch s;
    const ValueId x = s.input({2, 4});
    const ValueId shortcut = s.dense(x, 3);
    VERIFY_SIMPLIFIES_TO(s, s.combine(Add, shortcut, s.relu(s.dense(x, 3))), "dense_2 dense");
  }

  void keeps_a_sum_that_broadcasts() {
    Sketch s;
    const ValueId row = s.dense(s.input({1, 4}), 3);
    VERIFY_SIMPLIFIES_TO(s, s.combine(Add, row, s.input({2, 3})), "dense arithmetic");
  }

  void folds_constants_of_each_channel() {
    Sketch s;
    ValueId y = s.convolve(s.input({1, 2, 4, 4}), 3);
    const ValueId constant = s.graph.add_constant({{3, 1, 1}, {3, -0.7F, 5}});
    for (const auto kind : {Add, Multiply, Subtract, Divide}) y = s.combine(kind, y, constant);
    VERIFY_SIMPLIFIES_TO(s, s.combine(Subtract, constant, y), "conv");
  }

  void keeps_a_scale_along_another_axis() {
    Sketch s;
    const ValueId y = s.convolve(s.input({1, 2, 3, 3}), 3);
    VERIFY_SIMPLIFIES_TO(s, s.relu(s.combine(Multiply, y, s.graph.add_constant({{3}, {1, 2, 3}}))), "conv arithmetic");
  }

  void keeps_a_division_whose_result_is_rounded_down() {
    Sketch s;
    const ValueId multiples = s.combine(Multiply, s.input({32}), s.graph.add_constant({{32}, std::vector(32, 82.0F)}));
    const ValueId quotient = s.combine(Divide, s.activate(multiples, {Activation::Kind::Abs}), 41.0F);
    VERIFY_SIMPLIFIES_TO(s, s.activate(quotient, {Activation::Kind::Floor}), "arithmetic arithmetic_2");
    QCOMPARE(operation_at<op::Elementwise>(s.graph, 1).kind, Divide);
  }

  void stops_at_outputs_and_states() {
    Sketch s;
    const ValueId previous = s.graph.add_value({1, 4});
    const ValueId first = s.dense(s.combine(Max, s.input({1, 4}), previous), 4);
    s.graph.states.push_back({previous, first});
    const ValueId second = s.dense(s.relu(first), 4);
    s.output(second);
    VERIFY_SIMPLIFIES_TO(s, s.relu(second), "arithmetic dense activate dense_2 activate_2");
  }

  void drops_what_no_output_needs() {
    Sketch s;
    const ValueId x = s.input({1, 4});
    const ValueId y = s.dense(x, 2);
    s.dense(s.combine(Add, y, 1.0F), 2);
    VERIFY_SIMPLIFIES_TO(s, s.relu(y), "dense");
    QCOMPARE(s.graph.values.size(), 2U);
  }

  void cancels_movements_and_keeps_a_flatten() {
    Sketch s;
    const ValueId turned = s.transpose(s.transpose(s.input({1, 2, 3, 4}), {0, 2, 3, 1}), {0, 3, 1, 2});
    VERIFY_SIMPLIFIES_TO(s, s.dense(s.reshape(s.reshape(turned, {6, 4}), {1, 24}), 2), "reshape_2 dense");
  }

  void keeps_one_layer_between_an_input_and_an_equal_output() {
    Sketch s;
    VERIFY_SIMPLIFIES_TO(s, s.reshape(s.reshape(s.input({2, 3}), {6}), {2, 3}), "reshape_2");
  }

  void folds_only_zero_padding() {
    Sketch s;
    const ValueId padded = s.pad(s.pad(s.input({1, 2, 4, 4}), 2, 0, 1), 3, 2, 1);
    VERIFY_SIMPLIFIES_TO(s, s.convolve(s.pad(s.convolve(padded, 2), 2, 1, 1, 0.5F), 2), "conv pad_3 conv_2");
    QCOMPARE(operation_at<op::Convolution>(s.graph, 0).window.pad_begin, (Shape{1, 3}));
  }

  void folds_borders_that_repeat_or_reflect() {
    const auto bordered = [](Sketch& s, std::vector<int32_t> columns) {
      op::Remap remap = op::Remap::identity({1, 2, 3, 3});
      remap.axes[3].indices = std::move(columns);
      return s.convolve(s.layer("pad", remap, {s.input({1, 2, 3, 3})}), 2, 3, 0);
    };
    Sketch edge;
    VERIFY_SIMPLIFIES_TO(edge, bordered(edge, {0, 0, 0, 1, 2, 2}), "conv");
    Sketch mirror;
    VERIFY_SIMPLIFIES_TO(mirror, bordered(mirror, {2, 1, 0, 1, 2, 1}), "conv");
    Sketch wrap;
    VERIFY_SIMPLIFIES_TO(wrap, bordered(wrap, {2, 0, 1, 2, 0}), "pad conv");
  }

  void cancels_the_transposes_of_a_channels_last_network() {
    Sketch s;
    const auto convolve = [&](ValueId x) {
      return s.transpose(s.convolve(s.transpose(x, {0, 3, 1, 2}), 3), {0, 2, 3, 1});
    };
    const ValueId stem = s.relu(s.batch_norm(convolve(s.pad(s.input({1, 4, 5, 2}), 1, 0, 1)), {1, 2, -3}, 3));
    const ValueId block =
        s.combine(PRelu, s.combine(Add, convolve(stem), stem), s.graph.add_constant({{3}, {1, 2, 3}}));
    const ValueId joined = s.layer("concat", op::Concat{3}, {block, convolve(stem)});
    VERIFY_SIMPLIFIES_TO(s, s.transpose(joined, {0, 3, 1, 2}), "transpose conv conv_2 arithmetic_2 conv_3 concat");
  }

  void takes_very_long_chains() {
    constexpr int kLinks = 20000;
    Sketch s;
    ValueId y = s.dense(s.input({2, 3}), 3);
    for (int link = 0; link < kLinks; ++link) y = s.combine(Add, s.transpose(y, {1, 0}), 1.0F);
    s.output(y);
    simplify(s.graph);
    QCOMPARE(names_in(s.graph), "dense");
    QCOMPARE(s.graph.layers[0].sources.size(), 2U * kLinks + 1);
  }
};

LAYERSCOPE_TEST(FusionTest)

}  // namespace layerscope::testing

#include "fusion_test.moc"
