#include <random>

#include "engine/arrays/npy.h"
#include "engine/describe/description.h"
#include "engine/describe/document.h"
#include "engine/describe/expression.h"
#include "engine/describe/preprocessing_fields.h"
#include "engine/execute/executor.h"
#include "engine/load/load_model.h"
#include "engine/plan/planner.h"
#include "tests/models/model_folder.h"
#include "tests/support/suite.h"

namespace layerscope::testing {

class DescriptionTest : public QObject {
  Q_OBJECT

  ModelFolder folder_;

  static std::vector<describe::Json*> leaves_of(describe::Json& json) {
    if (!json.is_structured()) return {&json};
    std::vector<describe::Json*> leaves;
    for (describe::Json& item : json) std::ranges::copy(leaves_of(item), std::back_inserter(leaves));
    return leaves;
  }

 private slots:
  void runs_plain_numpy_arrays() {
    write_npy(folder_.path("W1.npy"), {{2, 3}, {1, 2, 3, 4, 5, -6}}, DataType::Float64);
    write_npy(folder_.path("b1.npy"), {{1, 3}, {1, 1, 1}}, DataType::Float64);
    write_npy(folder_.path("spare.npy"), {{1}, {0}});
    const auto model = folder_.network(
        {1, 2}, R"({"type": "Dense", "weight": "W1.npy", "bias": "b1", "layout": "in_out", "activation": "ReLU"})", {},
        R"("weights": ".", /* a comment */)");
    QCOMPARE(run_model(model, {{1, 1}}).values, (Values{6, 8, 0}));
    QVERIFY(has_note(*model, "spare"));
    QVERIFY(!model->random_weights);
  }

  void expands_blocks_with_repeats_and_conditions() {
    const auto model =
        folder_.network({1, 1}, R"({"type": "step", "name": "s", "repeat": "$count", "first": {"gain": 10}})", {}, R"(
        "parameters": {"count": 3},
        "blocks": {"step": {"parameters": {"gain": "$count - 1"}, "layers": [
          {"type": "multiply", "name": "m", "with": "$gain"}, {"type": "add", "with": "input", "if": "$index == 2"}]}},)");
    QCOMPARE(run_model(model, {{1}}).values, Values{60});
    QCOMPARE(read_description(folder_.path("net.json")).graph.layers[1].name, std::string("s.1.m"));
  }

  void evaluates_expressions() {
    const describe::Variables variables{{"a", 6}, {"list", {3, 5}}, {"word", "x"}};
    for (const auto& [text, expected] : std::map<std::string, describe::Json>{{"$a - 2 - 1", 3},
                                                                              {"1 + $a * 2 % 5", 3},
                                                                              {"-($a + 2) / 16", -0.5},
                                                                              {"ceil($a / 4)", 2},
                                                                              {"$list[$a > 5]", 5},
                                                                              {"$a <= 5 || !($a != 6) && 1", 1},
                                                                              {"$list", {3, 5}},
                                                                              {"${word}_${$a + 1}", "x_7"},
                                                                              {"plain", "plain"}}) {
      QVERIFY2(describe::evaluated(text, variables) == expected, text.c_str());
    }
    VERIFY_REFUSED(describe::evaluated("$b", variables), "no parameter \"b\"");
    VERIFY_REFUSED(describe::evaluated("$a / 0", variables), "finite");
    VERIFY_REFUSED(describe::evaluated("$list[2]", variables), "no entry 2");
  }

  void extends_a_bundled_network() {
    const auto model = load_model(folder_.write("mine.json",
                                                "\xEF\xBB\xBF{\"version\": 1,\r\n\"extends\": \"MobileNetV3-small\", "
                                                "\"parameters\": {\"classes\": 2}, \"labels\": [\"no\", \"yes\"]}"));
    QCOMPARE(model->graph.shape(model->graph.outputs[0].value), (Shape{1, 2}));
    QCOMPARE(model->name, std::string("mine"));
    QCOMPARE(model->preprocessing.mean[0], 0.485F);
  }

  void binds_batch_and_shapes() {
    const auto batched = load_model("digits", {.binding = {.batch = 3}});
    QCOMPARE(batched->graph.shape(batched->graph.outputs[0].value), (Shape{3, 10}));
    QVERIFY(batched->free_batch);
    const auto larger = load_model("digits", {.binding = {.shapes = {{"image", {2, 1, 96, 80}}}}});
    QCOMPARE(larger->graph.shape(larger->graph.inputs[0].value), (Shape{2, 1, 96, 80}));
    VERIFY_REFUSED(load_model("digits", {.binding = {.shapes = {{"x", {1}}}}}), "the inputs are image");
  }

  void takes_several_inputs_in_order() {
    const auto model = load_model(folder_.write("two.json", R"({"version": 1, "outputs": ["picked", "z"],
        "inputs": {"z": [3, 2], "a": {"shape": [2], "type": "int64"}},
        "layers": [{"type": "gather", "name": "picked", "with": "a"}]})"));
    QCOMPARE(run_model(model, {{1, 2, 3, 4, 5, 6}, {2, 0}}), (Tensor{{2, 2}, {5, 6, 1, 2}}));
    QCOMPARE(model->graph.inputs[1].type, DataType::Int64);
    QCOMPARE(model->graph.outputs[1].name, std::string("z"));
  }

  void carries_a_state_between_frames() {
    const auto model = folder_.network({1, 1}, R"({"type": "add", "name": "sum", "with": "total"})", {},
                                       R"("states": {"total": {"shape": ["batch", 1], "next": "sum"}},)");
    Executor executor(Planner(model).plan());
    executor.input()[0] = 2;
    for (const float expected : {2.0F, 4.0F, 6.0F}) {
      executor.run();
      QCOMPARE(executor.output()[0], expected);
    }
  }

  void preprocessing_round_trips() {
    const Preprocessing steps{Preprocessing::Fit::Squash,
                              0.9,
                              Preprocessing::Filter::Nearest,
                              Preprocessing::ChannelOrder::Bgr,
                              true,
                              1,
                              {1, 2, 3},
                              {4, 5, 6}};
    QCOMPARE(describe::read_preprocessing(describe::Fields(describe::preprocessing_json(steps))), steps);
  }

  void refuses_layers_by_name_and_cause() {
    const auto with = [&](const std::string& layers, const std::string& more = "") {
      folder_.network({1, 3, 8, 8}, layers, {}, more);
    };
    VERIFY_REFUSED(with(R"({"type": "conv", "name": "c", "kernal": 3})"), "Layer \"c\": unknown key \"kernal\"");
    VERIFY_REFUSED(with(R"({"type": "conv", "kernel": 3})"), "\"outputs\" is missing");
    VERIFY_REFUSED(with(R"({"type": "conv", "kernel": 2.5, "outputs": 1})"), "whole number");
    VERIFY_REFUSED(with(R"({"type": "conv", "kernel": 9, "outputs": 1})"), "larger than the input");
    VERIFY_REFUSED(with(R"({"type": "convolve"})"), "unknown type \"convolve\"");
    VERIFY_REFUSED(with(R"({"type": "add", "with": "later"})"), "named \"later\"");
    VERIFY_REFUSED(with(R"({"type": "relu", "name": "a"}, {"type": "tanh", "name": "a"})"), "given twice");
    VERIFY_REFUSED(with(R"({"type": "dense", "outputs": 2, "weight": "W.npy"})"), "no \"weights\"");
    VERIFY_REFUSED(with(R"({"type": "relu", "repeat": 1000000})"), "limit of 20000 layers");
    VERIFY_REFUSED(with(R"({"type": "b"})", R"("blocks": {"b": {"layers": [{"type": "b"}]}},)"), "holds itself");
    VERIFY_REFUSED(with(R"({"type": "b", "wide": 1})", R"("blocks": {"b": {"layers": [{"type": "relu"}]}},)"),
                   "\"wide\"");
    VERIFY_REFUSED(folder_.network({1, 2}, R"({"type": "dense", "name": "d"})", {{"d.weight", noise({2, 3})}}),
                   "\"layout\"");
    VERIFY_REFUSED(folder_.network({1, 2}, R"({"type": "dense", "name": "d"})", {{"fc.weight", noise({3, 2})}}),
                   "fc.weight");
  }

  void refuses_files_by_cause() {
    const auto with = [&](const std::string& text) { load_model(folder_.write("bad.json", text)); };
    VERIFY_REFUSED(with("{\n\"version\": 1,\n}"), "line 3");
    VERIFY_REFUSED(with(R"({"version": 2})"), "version 2");
    VERIFY_REFUSED(with(R"({"layers": []})"), "not a network description");
    VERIFY_REFUSED(with(R"({"version": 1, "version": 1})"), "given twice");
    VERIFY_REFUSED(with(R"({"version": 1, "weight": "."})"), "unknown key \"weight\"");
    VERIFY_REFUSED(with(R"({"version": 1, "extends": "bad.json"})"), "circle");
    VERIFY_REFUSED(with(R"({"version": 1, "extends": "digits", "weights": "gone.safetensors"})"), "gone.safetensors");
    VERIFY_REFUSED(with(std::string(1000, '[')), "nested");
  }

  /// A parser that searches the list after each object would take hours, and meet the suite's time limit.
  void reads_a_list_of_a_million_objects() {
    std::string layers = "{}";
    for (int count = 1; count < 1'000'000; ++count) layers += ",{}";
    VERIFY_REFUSED(folder_.network({1, 4}, layers), "\"type\" is missing");
  }

  void limits_index_tables_before_making_them() {
    for (const std::string moving :
         {R"("transpose", "order": [0, 2, 1])", R"("slice", "axis": 1)", R"("pad", "padding": 0)",
          R"("upsample", "scale": 1)", R"("upsample", "scale": 1, "mode": "linear")"}) {
      VERIFY_REFUSED(folder_.network({1, 1, 20000, 20000},
                                     R"({"type": "reshape", "shape": [1, 1, -1]}, {"type": )" + moving + '}'),
                     "index tables");
    }
    VERIFY_REFUSED(folder_.network({1'000'000, 1}, R"({"type": "rnn", "outputs": 1000})"), "index tables");
  }

  /// Any exception but an Error ends the test.
  void a_wrong_value_anywhere_opens_or_is_refused() {
    using describe::Json;
    const std::vector<Json> oddities{
        nullptr,       true, -1, 0, 0.5, 1e30, "", "$", "${", "x", Json::array(), Json::array({Json::array()}),
        Json::object()};
    std::mt19937 generator(1);
    int refusals = 0;
    for (int round = 0; round < 300; ++round) {
      describe::Json document =
          describe::read_document(*bundled_description(round % 10 == 0 ? "efficientnet-b0" : "digits"));
      const std::vector<describe::Json*> leaves = leaves_of(document);
      *leaves[generator() % leaves.size()] = oddities[generator() % oddities.size()];
      refusals += refusal_of([&] { read_description(folder_.write("odd.json", document.dump())); }).isEmpty() ? 0 : 1;
    }
    QVERIFY(refusals > 100);
  }
};

LAYERSCOPE_TEST(DescriptionTest)

}  // namespace layerscope::testing

#include "description_test.moc"
