#include "tests/simplify/equivalence.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class SpelledFunctionsTest : public QObject {
  Q_OBJECT
  using enum op::Elementwise::Kind;
  using Function = Activation::Kind;
  using Spelling = std::function<ValueId(Sketch&, ValueId)>;

  static void expect_fused(Function function, const Spelling& spelling) {
    Sketch s;
    const ValueId x = s.batch_norm(s.convolve(s.input({1, 2, 4, 4}), 3), {0.5F, -1, 0.25F});
    VERIFY_SIMPLIFIES_TO(s, spelling(s, x), "conv");
    QCOMPARE(operation_at<op::Convolution>(s.graph, 0).activation.kind, function);
  }

  static ValueId shifted_relu6(Sketch& s, ValueId x) {
    return s.activate(s.combine(Add, x, 3.0F), Activation::relu6());
  }

  static ValueId one_plus_erf(Sketch& s, ValueId x) {
    return s.combine(Add, s.activate(s.combine(Divide, x, 1.4142135F), {Function::Erf}), 1.0F);
  }

  static ValueId tanh_gelu(Sketch& s, ValueId x, ValueId cube) {
    const ValueId argument = s.combine(Multiply, s.combine(Add, x, s.combine(Multiply, cube, 0.044715F)), 0.7978846F);
    const ValueId gate = s.combine(Add, s.activate(argument, {Function::Tanh}), 1.0F);
    return s.combine(Multiply, s.combine(Multiply, x, 0.5F), gate);
  }

  static ValueId normalise(Sketch& s, ValueId x, int first_axis, int first_variance_axis) {
    const auto mean = [&](ValueId of, int first) {
      return s.layer("mean", op::Reduce{op::Reduce::Kind::Mean, first, 2}, {of});
    };
    const ValueId centred = s.combine(Subtract, x, mean(x, first_axis));
    const ValueId variance = mean(s.combine(Power, centred, 2.0F), first_variance_axis);
    return s.combine(Divide, centred, s.activate(s.combine(Add, variance, 0.01F), {Function::Sqrt}));
  }

 private slots:
  void finds_silu() {
    expect_fused(Function::Silu,
                 [](Sketch& s, ValueId x) { return s.combine(Multiply, x, s.activate(x, {Function::Sigmoid})); });
    expect_fused(Function::Silu,
                 [](Sketch& s, ValueId x) { return s.combine(Multiply, s.activate(x, {Function::Sigmoid}), x); });
  }

  void finds_hard_sigmoid() {
    expect_fused(Function::HardSigmoid,
                 [](Sketch& s, ValueId x) { return s.combine(Divide, shifted_relu6(s, x), 6.0F); });
    expect_fused(Function::HardSigmoid, [](Sketch& s, ValueId x) {
      return s.combine(Add, s.combine(Divide, s.activate(x, {Function::Clamp, -3, 3}), 6.0F), 0.5F);
    });
  }

  void finds_hard_swish() {
    expect_fused(Function::HardSwish, [](Sketch& s, ValueId x) {
      return s.combine(Multiply, x, s.activate(x, {Function::HardSigmoid, 1.0F / 6, 0.5F}));
    });
    expect_fused(Function::HardSwish, [](Sketch& s, ValueId x) {
      return s.combine(Divide, s.combine(Multiply, x, shifted_relu6(s, x)), 6.0F);
    });
    expect_fused(Function::HardSwish, [](Sketch& s, ValueId x) {
      return s.combine(Multiply, s.combine(Multiply, shifted_relu6(s, x), 0.16666667F), x);
    });
    expect_fused(Function::HardSwish, [](Sketch& s, ValueId x) {
      const ValueId gate = s.combine(Min, s.combine(Max, s.combine(Add, x, 3.0F), 0.0F), 6.0F);
      return s.combine(Multiply, s.combine(Divide, x, 6.0F), gate);
    });
  }

  void finds_gelu() {
    expect_fused(Function::Gelu, [](Sketch& s, ValueId x) {
      return s.combine(Multiply, s.combine(Multiply, x, one_plus_erf(s, x)), 0.5F);
    });
    expect_fused(Function::Gelu, [](Sketch& s, ValueId x) {
      return s.combine(Multiply, x, s.combine(Multiply, one_plus_erf(s, x), 0.5F));
    });
    expect_fused(Function::GeluTanh, [](Sketch& s, ValueId x) { return tanh_gelu(s, x, s.combine(Power, x, 3.0F)); });
    expect_fused(Function::GeluTanh, [](Sketch& s, ValueId x) {
      return tanh_gelu(s, x, s.combine(Multiply, x, s.combine(Multiply, x, x)));
    });
  }

  void leaves_gates_with_other_constants() {
    Sketch s;
    const ValueId x = s.input({2, 8});
    s.output(s.combine(Multiply, x, s.activate(x, {Function::HardSigmoid, 0.2F, 0.5F})));
    const ValueId quick_gelu = s.combine(Multiply, x, s.activate(s.combine(Multiply, x, 1.702F), {Function::Sigmoid}));
    VERIFY_SIMPLIFIES_TO(s, quick_gelu, "activate arithmetic arithmetic_2 arithmetic_3");
  }

  void finds_layer_norm_with_its_gain() {
    for (const int first_axis : {1, 2}) {
      Sketch s;
      const Shape normalised = first_axis == 1 ? Shape{3, 8} : Shape{8};
      ValueId y = normalise(s, s.input({2, 3, 8}), first_axis, first_axis);
      for (const auto kind : {Multiply, Add}) y = s.combine(kind, y, s.graph.add_constant(s.tensor(normalised)));
      VERIFY_SIMPLIFIES_TO(s, y, "arithmetic_4");
      QCOMPARE(operation_at<op::LayerNorm>(s.graph, 0).first_axis, first_axis);
    }
  }

  void leaves_a_norm_whose_statistics_have_different_axes() {
    Sketch s;
    VERIFY_SIMPLIFIES_TO(s, normalise(s, s.input({2, 3, 8}), 2, 1),
                         "mean arithmetic arithmetic_2 mean_2 arithmetic_3 arithmetic_4");
  }
};

LAYERSCOPE_TEST(SpelledFunctionsTest)

}  // namespace layerscope::testing

#include "spelled_functions_test.moc"
