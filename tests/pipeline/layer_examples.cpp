#include "tests/pipeline/layer_examples.h"

#include "engine/graph/error.h"
#include "tests/pipeline/trial.h"

#include "engine/graph/error.h"

namespace layerscope::pipeline {
namespace {

using Examples = std::vector<LayerExample>;

const Shape kLine{1, 6, 13};
const Shape kMap{1, 6, 7, 9};
const Shape kVolume{1, 4, 4, 5, 6};
const Shape kSequence{2, 5, 12};

/// One layer, named after its type and options.
LayerExample single(const Shape& input, const std::string& type, const std::string& options = "", bool jumps = false) {
  std::string name = concatenate(type, ' ', input.size(), "d ", options);
  std::erase(name, '"');
  std::erase(name, ':');
  return {name, input, concatenate(R"({"type": ")", type, '"', options.empty() ? "" : ", ", options, "}"), jumps};
}

void add_products(Examples& all) {
  for (const Shape& input : {kLine, kMap, kVolume}) {
    all.push_back(single(input, "conv", R"("outputs": 5, "kernel": 3, "padding": 1)"));
    all.push_back(single(input, "conv", R"("kernel": 3, "padding": 1, "groups": "depthwise")"));
    all.push_back(single(input, "conv_transpose", R"("outputs": 5, "kernel": 3, "stride": 2, "output_padding": 1)"));
  }
  for (const char* options :
       {R"("kernel": [2, 5], "stride": [2, 3])", R"("kernel": 3, "dilation": 2, "padding": "same")",
        R"("kernel": 3, "groups": 2)", R"("kernel": 3, "padding": 2, "padding_mode": "edge")",
        R"("kernel": 3, "padding": 2, "padding_mode": "reflect")"}) {
    all.push_back(single(kMap, "conv", concatenate(R"("outputs": 8, )", options)));
  }
  all.push_back(single(kMap, "dense", R"("outputs": 20)"));
  all.push_back(single(kSequence, "dense", R"("outputs": 20)"));
  all.push_back({"matmul", kMap,
                 R"({"type": "transpose", "name": "turned", "order": [0, 1, 3, 2]},
                    {"type": "matmul", "from": ["before", "turned"]})"});
}

void add_arithmetic(Examples& all) {
  for (const std::string type : {"add", "subtract", "multiply", "min", "max"}) {
    all.push_back(single(kMap, type, R"("with": "x")"));
    all.push_back({type + " broadcast", kMap,
                   concatenate(R"({"type": "global_max_pool"}, {"type": ")", type, R"(", "with": "before"})")});
  }
  all.push_back({"divide", kMap,
                 R"({"type": "clip", "name": "divisor", "min": 1, "max": 2},
                    {"type": "divide", "from": ["before", "divisor"]})"});
  all.push_back(single(kMap, "power", R"("with": 2)"));
  for (const char* type : {"and", "or", "xor", "less"}) all.push_back(single(kMap, type, R"("with": "x")", true));
  for (const char* type : {"not", "sign", "floor"}) all.push_back(single(kMap, type, "", true));
  for (const char* type : {"relu", "relu6", "leaky_relu", "prelu", "sigmoid", "tanh", "hard_sigmoid", "hard_swish",
                           "silu", "gelu", "gelu_tanh", "elu", "softplus", "abs", "lrn", "batch_norm", "layer_norm"}) {
    all.push_back(single(kMap, type));
    // Behind a layer that it cannot be fused with.
    all.push_back({concatenate(type, " alone"), kMap,
                   concatenate(R"({"type": "max_pool", "kernel": 2, "stride": 1, "name": "pool"}, {"type": ")", type,
                               R"("}, {"type": "concat", "with": "pool"})")});
  }
  for (const char* options : {R"("over": "channels")", R"("over": "positions")", R"("axis": -1, "log": true)"}) {
    all.push_back(single(kMap, "softmax", options));
  }
  for (const std::string operation : {"sum", "mean", "max", "min"}) {
    const std::string options = concatenate(R"("operation": ")", operation, R"(", "keep_axes": true, "axis": )");
    for (const char* axis : {"1", "-1"}) all.push_back(single(kMap, "reduce", options + axis));
  }
  all.push_back(
      {"argmax", kMap,
       R"({"type": "reduce", "operation": "argmax", "axis": 1, "keep_axes": true}, {"type": "equal", "with": 2})",
       true});
}

void add_pools(Examples& all) {
  for (const Shape& input : {kLine, kMap, kVolume}) {
    for (const char* type : {"max_pool", "average_pool", "sum_pool"}) {
      all.push_back(single(input, type, R"("kernel": 3, "stride": 2, "padding": 1)"));
    }
  }
  all.push_back(single(kMap, "average_pool", R"("kernel": 3, "padding": 1, "count_padding": false)"));
  for (const char* type : {"global_max_pool", "global_average_pool"}) all.push_back(single(kMap, type));
  all.push_back(single(kMap, "upsample", R"("scale": 2)"));
  all.push_back(single(kMap, "upsample", R"("size": [10, 20], "mode": "bilinear")"));
}

void add_movements(Examples& all) {
  all.push_back(single(kMap, "reshape", R"("shape": [1, 9, -1, 3])"));
  all.push_back(single(kMap, "flatten"));
  all.push_back(single(kMap, "transpose", R"("order": [0, 2, 3, 1])"));
  all.push_back(single(kMap, "transpose", R"("order": [0, 3, 2, 1])"));
  for (const std::string axis : {R"("axis": 1)", R"("axis": 3)"}) {
    all.push_back(single(kMap, "repeat", axis + R"(, "times": 2)"));
    all.push_back(single(kMap, "concat", axis + R"(, "with": "x")"));
    all.push_back(single(kMap, "slice", axis + R"(, "start": 1, "step": 2)"));
    all.push_back(single(kMap, "gather", axis + R"(, "indices": [4, 0, 0, 2])"));
  }
  for (const char* options : {R"("mode": "zero")", R"("mode": "edge")", R"("mode": "reflect")", R"("value": 1.5)"}) {
    all.push_back(single(kMap, "pad", concatenate(R"("padding": 2, )", options)));
  }
  all.push_back({"split", kMap,
                 R"({"type": "split", "name": "halves", "parts": 2},
                    {"type": "subtract", "from": ["halves.1", "halves.0"]})"});
}

void add_cells(Examples& all) {
  for (const char* type : {"rnn", "lstm", "gru"}) {
    for (const char* options : {R"("steps": "all")", R"("direction": "backward", "steps": "last")",
                                R"("direction": "both")", R"("output_activation": "sigmoid")",
                                R"("output_activation": "none")", R"("carry": true)", R"("with": "x")"}) {
      all.push_back(single(kSequence, type, concatenate(R"("outputs": 10, )", options)));
    }
  }
  all.push_back(single(kSequence, "lstm", R"("outputs": 10, "clipped": true)"));
  all.push_back(single(kSequence, "lstm", R"("outputs": 10, "gate_order": "igfo")"));
  all.push_back(single(kSequence, "gru", R"("outputs": 10, "reset_after": false)"));
  all.push_back(
      {"lstm on wide rows", {1, 3, 12}, R"({"type": "dense", "outputs": 2500}, {"type": "lstm", "outputs": 4})"});
}

}  // namespace

std::vector<LayerExample> layer_examples() {
  Examples all;
  for (const auto add : {add_products, add_arithmetic, add_pools, add_movements, add_cells}) add(all);
  return all;
}

std::shared_ptr<const Model> between_products(const LayerExample& example) {
  const bool sequence = example.input.size() == 3 && example.input.back() == 12;
  const std::string layers =
      sequence ? concatenate(R"({"type": "dense", "name": "before", "outputs": 12}, )", example.layers)
               : concatenate(R"({"type": "conv", "name": "before", "kernel": 1, "outputs": )", example.input[1], "}, ",
                             example.layers);
  const std::shared_ptr<const Model> head = described(example.input, layers);
  const bool flat = sequence || head->graph.shape(head->graph.outputs[0].value).size() < 3;
  return described(example.input, layers + (flat ? R"(, {"type": "dense", "outputs": 16})"
                                                 : R"(, {"type": "conv", "kernel": 1, "outputs": 16})"));
}

}  // namespace layerscope::pipeline
