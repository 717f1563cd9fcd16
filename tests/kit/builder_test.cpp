#include <layerscope/layerscope.h>

#include <cmath>

#include "tests/cli/desk.h"

namespace layerscope::testing {

class BuilderTest : public QObject {
  Q_OBJECT

  static bool nearly_same(const Tensor& left, const Tensor& right) {
    const auto near = [](float a, float b) { return std::abs(a - b) <= 1e-4F * (1 + std::abs(b)); };
    return left.shape == right.shape && std::ranges::equal(left.values, right.values, near);
  }

 private slots:
  void gives_what_a_description_of_the_same_layers_gives() {
    const Desk desk;
    uint32_t seed = 0;
    const auto array = [&](const std::string& name, const Shape& shape) {
      desk.write_noise("arrays/" + name + ".npy", shape, ++seed);
      return load_npy(desk.path("arrays/" + name + ".npy"));
    };
    const Tensor variance{{4}, {1, 2, 3, 4}};
    save_npy(desk.path("arrays/norm.running_var.npy"), variance);
    using enum Nonlinearity;
    Builder builder;
    builder.input("x", {2, 2, 12, 10})
        .conv("a", {.weights = array("a.weight", {4, 1, 3, 2}),
                    .bias = array("a.bias", {4}),
                    .stride = {1, 2},
                    .padding = {2, 1},
                    .dilation = {2},
                    .groups = 2,
                    .activation = Relu6})
        .conv("b", {.weights = array("b.weight", {4, 4, 1, 1}), .residual = "a", .activation = HardSigmoid})
        .batch_norm("norm", {array("norm.running_mean", {4}), variance, array("norm.weight", {4})})
        .max_pool("most", {.kernel = {3}, .stride = {1}, .padding = {1}})
        .average_pool("mean", {.kernel = {3, 2}, .padding = {1}})
        .output()
        .global_average_pool("all")
        .activation("gate", Silu)
        .multiply("gated", "mean")
        .add("sum", "mean")
        .concat("both", {"mean"})
        .reshape("rows", {2, 8, 12})
        .transpose("columns", {0, 2, 1})
        .matmul("product", "rows")
        .layer_norm("even", array("even.weight", {12}))
        .flatten("flat")
        .dense("last", {array("last.weight", {3, 144}), array("last.bias", {3}), Tanh})
        .softmax("shares")
        .output();
    desk.write("same.json", R"({"version": 1, "inputs": {"x": [2, 2, 12, 10]}, "weights": "arrays",
      "outputs": ["mean", "shares"], "layers": [
      {"type": "conv", "name": "a", "outputs": 4, "kernel": [3, 2], "stride": [1, 2], "padding": [2, 1], "dilation": 2,
       "groups": 2, "activation": "relu6"},
      {"type": "conv", "name": "b", "outputs": 4, "kernel": 1},
      {"type": "add", "with": "a", "activation": "hard_sigmoid"},
      {"type": "batch_norm", "name": "norm"},
      {"type": "max_pool", "kernel": 3, "stride": 1, "padding": 1},
      {"type": "average_pool", "name": "mean", "kernel": [3, 2], "padding": 1},
      {"type": "global_average_pool", "activation": "silu"},
      {"type": "multiply", "with": "mean"}, {"type": "add", "with": "mean"}, {"type": "concat", "with": "mean"},
      {"type": "reshape", "name": "rows", "shape": [2, 8, 12]}, {"type": "transpose", "order": [0, 2, 1]},
      {"type": "matmul", "with": "rows"}, {"type": "layer_norm", "name": "even"}, {"type": "flatten"},
      {"type": "dense", "name": "last", "outputs": 3, "activation": "tanh"}, {"type": "softmax", "name": "shares"}]})");
    const std::vector<Tensor> inputs{desk.write_noise("x.npy", {2, 2, 12, 10})};
    const std::vector<Tensor> built = Network(builder).run(inputs);
    QCOMPARE(built.size(), 2);
    QVERIFY(std::ranges::equal(built, Network(desk.path("same.json")).run(inputs), nearly_same));
  }

  void runs_an_lstm_from_zeros() {
    Builder builder;
    builder.input("x", {1, 1, 1}).lstm("cell", {{{4, 1}, {1, 2, 3, 4}}, {{4, 1}, {9, 9, 9, 9}}});
    const auto sigmoid = [](float x) { return 1 / (1 + std::exp(-x)); };
    const float memory = sigmoid(0.5F) * std::tanh(1.5F);
    const std::map<std::string, Tensor> traced = Network(builder).trace({{{1, 1, 1}, {0.5F}}});
    QVERIFY(nearly_same(traced.at("cell"), {{1, 1, 1}, {sigmoid(2) * std::tanh(memory)}}));
    QVERIFY(nearly_same(traced.at("cell:2"), {{1, 1}, {memory}}));
  }

  void gives_each_layer_its_precision_and_guesses_no_ranges() {
    const Desk desk;
    Builder builder;
    builder.input("x", {1, 64}).precision("binary").dense("signs", {desk.write_noise("a.npy", {32, 64}, 1)});
    builder.precision("int8").dense("bytes", {desk.write_noise("b.npy", {8, 32}, 2)});
    Network network(builder, {.threads = 1});
    const Tensor x = desk.write_noise("x.npy", {1, 64});
    VERIFY_REFUSED(network.run(x), "call calibrate_on()");
    network.calibrate_on({desk.write_noise("many.npy", {50, 64})});
    const Tensor y = network.run(x);
    std::map<std::string, std::string> precisions;
    for (const StepInfo& step : network.steps()) precisions[step.name] = step.precision;
    QCOMPARE(precisions["signs"], "binary");
    QCOMPARE(precisions["bytes"], "int8");

    Network plain(builder, {.plugin = "reference"});
    plain.calibrate(desk.path("many.npy"));
    QCOMPARE(plain.run(x), y);
  }

  void uses_the_operations_of_a_plugin() {
    load_plugin(EXAMPLE_PLUGIN);
    Builder builder;
    builder.input("x", {3}).custom("shrink", "com.example.Shrink", {{"threshold", 2}});
    QCOMPARE(Network(builder).run(Tensor{{3}, {-5, 1, 3}}).values, std::vector<float>({-3, 0, 1}));
    VERIFY_REFUSED(builder.custom("again", "com.example.Shrink", {{"threshold", "low"}}), "Layer \"again\"");
  }

  void refuses_mistakes_and_goes_on() {
    Builder builder;
    VERIFY_REFUSED(builder.flatten("flat"), "starts with an input");
    builder.input("x", {1, 1, 2, 2});
    VERIFY_REFUSED(Network{builder}, "no layers");
    VERIFY_REFUSED(builder.flatten("x"), "given twice");
    VERIFY_REFUSED(builder.add("sum", "y"), "is named \"y\"");
    VERIFY_REFUSED(builder.conv("conv", {}), "no weights");
    VERIFY_REFUSED(builder.conv("conv", {{{1, 1, 1, 2}, {1}}}), "needs 2");
    VERIFY_REFUSED(builder.conv("conv", {{{1, 1}, {1}}}), "do not fit");
    VERIFY_REFUSED(builder.conv("conv", {{{1, 1, 1, 1}, {NAN}}}), "not finite");
    VERIFY_REFUSED(builder.conv("conv", {.weights = {{1, 1, 1, 1}, {1}}, .stride = {1, 1, 1}}), "Layer \"conv\"");
    VERIFY_REFUSED(builder.conv("conv", {.weights = {{1, 1, 1, 1}, {1}}, .bias = {{2}, {1, 2}}}), "2 biases");
    VERIFY_REFUSED(builder.max_pool("pool", {.kernel = {0}}), "Layer \"pool\"");
    VERIFY_REFUSED(builder.batch_norm("norm", {}), "Layer \"norm\"");
    VERIFY_REFUSED(builder.layer_norm("norm", {{3}, {1, 1, 1}}), "Layer \"norm\"");
    VERIFY_REFUSED(builder.concat("both", {"x"}, 4), "Layer \"both\"");
    VERIFY_REFUSED(builder.reshape("rows", {3}), "Layer \"rows\"");
    VERIFY_REFUSED(builder.transpose("turn", {0, 0, 1, 2}), "each axis");
    builder.constant("two", {{1}, {2}}).multiply("twice", "two");
    QCOMPARE(Network(builder).run(Tensor{{1, 1, 2, 2}, {1, 2, 3, 4}}).values, std::vector<float>({2, 4, 6, 8}));
  }
};

LAYERSCOPE_TEST(BuilderTest)

}  // namespace layerscope::testing

#include "builder_test.moc"
