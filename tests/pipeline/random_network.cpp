#include "tests/pipeline/random_network.h"

#include <algorithm>
#include <numeric>

#include "engine/graph/error.h"
#include "tests/pipeline/trial.h"

namespace layerscope::pipeline {
namespace {

constexpr int64_t kMostElements = 6000;

template <typename Numbers>
std::string json_list(const Numbers& numbers) {
  std::string text;
  for (const auto number : numbers) text += concatenate(text.empty() ? "[" : ", ", number);
  return text + "]";
}

std::string type(const char* name) { return concatenate(R"("type": ")", name, '"'); }

template <typename Value>
std::string key(const char* name, const Value& value) {
  return concatenate(", \"", name, "\": ", value);
}

std::string in_quotes(const std::string& text) { return '"' + text + '"'; }

}  // namespace

RandomNetwork::RandomNetwork(unsigned seed, bool quantised) : random_(seed), quantised_(quantised) {
  Shape input{pick({1, 1, 1, 2}), pick({1, 3, 4, 16})};
  for (int axes = pick({1, 2, 2, 2, 2, 3}); axes > 0; --axes)
    input.push_back(between(axes > 2 ? 1 : 3, axes > 2 ? 3 : 9));
  results_.push_back({"x", input});
  if (quantised) append(type("identity"));
  for (const size_t wanted = between(3, 12); results_.size() < wanted;) grow();
  const Result& second = results_[between(1, static_cast<int>(results_.size()) - 2)];
  if (between(0, 2) == 0) {
    outputs_ = concatenate(R"("outputs": [)", in_quotes(results_.back().name), ", ", in_quotes(second.name), "], ");
  }
  model_ = described(input, layers_, outputs_);
}

std::string RandomNetwork::text() const {
  return concatenate(R"({"version": 1, "inputs": {"x": )", json_list(results_[0].shape), "}, ", outputs_,
                     R"("layers": [)", layers_, "]}");
}

bool RandomNetwork::append(const std::string& keys) {
  // A file has no format for a recurrent state, which then stays a float.
  const auto is = [&](const char* kind) { return keys.starts_with(concatenate(R"("type": ")", kind)); };
  if (quantised_ && (is("rnn") || is("lstm") || is("gru"))) return false;
  const std::string name = concatenate('l', results_.size());
  std::string layers = concatenate(layers_, layers_.empty() ? "" : ",", "\n{", keys, key("name", in_quotes(name)));
  try {
    const std::shared_ptr<const Model> model = described(results_[0].shape, layers + "}");
    const Shape& shape = model->graph.shape(model->graph.outputs[0].value);
    if (element_count(shape) > kMostElements || shape.size() < 2) return false;
    results_.push_back({name, shape});
  } catch (const Error&) {
    return false;
  }
  if (quantised_) layers += key("format", format(results_.back().shape));
  if (quantised_ && (is("conv") || is("dense"))) {
    layers +=
        key("weight_format",
            pick({R"({"type": "int8", "fraction_bits": 7})", R"({"type": "int4", "scale": 0.125})",
                  R"({"type": "uint8", "scale": 0.0078125, "zero": 120})", R"({"type": "binary", "scale": 0.125})"}));
  }
  layers_ = layers + "}";
  return true;
}

/// Scales are powers of two, so that sums are exact even where they are taken in floats.
std::string RandomNetwork::format(const Shape& shape) {
  std::vector<double> scales(shape[1]);
  for (double& scale : scales) scale = pick({0.03125, 0.0625, 0.125});
  return pick<std::string>({R"({"type": "int8", "fraction_bits": 4})",
                            R"({"type": "uint8", "scale": 0.0625, "zero": 70})", R"({"type": "int4", "scale": 0.5})",
                            R"({"type": "int10", "fraction_bits": 5})", R"("binary")", R"("uint1")",
                            concatenate(R"({"type": "int8", "scale": )", json_list(scales), "}")});
}

void RandomNetwork::grow() {
  const Result from = results_.back();
  const int choice = between(0, 10);
  if (choice == 10) return add_block(from);
  append(choice < 3 ? weighted(from) : (choice < 5 ? joining(from) : (choice < 7 ? moving(from) : other(from))));
}

/// What kernels fuse: expand, depthwise, squeeze and excite, project, residual.
void RandomNetwork::add_block(const Result& from) {
  const auto pointwise = [](int64_t outputs) { return type("conv") + key("kernel", 1) + key("outputs", outputs); };
  const int width = channels();
  if (!append(pointwise(width) + activation())) return;
  const std::string stride = key("stride", pick({1, 1, 2}));
  const std::string kernel = key("kernel", pick({3, 5}));
  append(type("conv") + kernel + stride + R"(, "padding": "same", "groups": "depthwise")" + activation());
  if (between(0, 1) == 0) {
    const std::string squeezed = results_.back().name;
    append(type("global_average_pool"));
    append(pointwise(4) + key("activation", in_quotes("relu")));
    append(pointwise(width) + key("activation", in_quotes(pick({"sigmoid", "hard_sigmoid"}))));
    append(type("multiply") + key("with", in_quotes(squeezed)));
  }
  append(pointwise(from.shape[1]));
  append(type("add") + key("with", in_quotes(from.name)));
}

std::string RandomNetwork::activation() {
  return key("activation",
             in_quotes(pick({"none", "none", "relu", "relu", "relu6", "hard_swish", "silu", "leaky_relu"})));
}

std::string RandomNetwork::window() {
  std::string keys = key("kernel", pick({1, 2, 3, 3, 3}));
  keys += key("stride", pick({1, 1, 2}));
  return keys + key("padding", in_quotes(pick({"valid", "same", "same"})));
}

std::string RandomNetwork::weighted(const Result& from) {
  const std::string outputs = key("outputs", between(0, 2) == 0 ? from.shape[1] : channels());
  const std::string after = activation();
  switch (between(0, 7)) {
    case 0:
      return type("dense") + outputs + after + key("flatten", pick({"true", "false"}));
    case 1:
      return type("conv_transpose") + outputs + after + window();
    case 2: {
      const std::string cell = type(pick({"rnn", "lstm", "gru"})) + outputs;
      return cell + pick({"", R"(, "direction": "both")", R"(, "carry": true)", R"(, "steps": "last")"});
    }
    case 3:
      return type("conv") + after + window() + key("groups", in_quotes("depthwise"));
    default: {
      const std::string layer = type("conv") + outputs + after + window();
      return layer + pick({"", "", "", R"(, "groups": 2)", R"(, "padding_mode": "edge")"});
    }
  }
}

std::string RandomNetwork::joining(const Result& from) {
  const int earliest = quantised_ ? 1 : 0;
  const std::string with =
      key("with", in_quotes(results_[between(earliest, static_cast<int>(results_.size()) - 1)].name));
  if (between(0, 3) == 0) return type("concat") + with + key("axis", axis_of(from));
  const std::string layer = type(pick({"add", "add", "multiply", "subtract", "max", "matmul"})) + with;
  return layer + activation();
}

std::string RandomNetwork::moving(const Result& from) {
  const std::string axis = key("axis", axis_of(from));
  std::vector<int> order(from.shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin() + 1, order.end(), random_);
  Shape shuffled;
  for (const int source : order) shuffled.push_back(from.shape[source]);
  return pick<std::string>(
      {type("transpose") + key("order", json_list(order)), type("transpose") + key("order", json_list(order)),
       type("reshape") + key("shape", json_list(shuffled)),
       type("reshape") + key("shape", json_list(Shape{from.shape[0], from.shape[1], -1})),
       type("reshape") + key("shape", json_list(Shape{from.shape[0], -1, 1, from.shape.back()})),
       type("flatten") + axis, type("slice") + axis + key("start", 1), type("repeat") + axis + key("times", 2),
       type("gather") + axis + key("indices", "[1, 0, 1]"), type("pad") + key("padding", 1),
       type("pad") + key("padding", 1) + key("value", 1), type("upsample") + key("scale", 2)});
}

std::string RandomNetwork::other(const Result& from) {
  const std::string axis = key("axis", axis_of(from));
  const std::string pool = window();
  const std::string operation = key("operation", in_quotes(pick({"sum", "mean", "max"})));
  return pick<std::string>({type("max_pool") + pool, type("max_pool") + pool, type("average_pool") + pool,
                            type("global_average_pool"), type("global_max_pool"), type("softmax") + axis,
                            type("layer_norm") + axis, type("batch_norm") + axis, type("lrn"), type("prelu"),
                            type("gelu"), type("sigmoid"), type("relu"), type("multiply") + key("with", 0.5),
                            type("reduce") + operation + axis + key("keep_axes", "true"),
                            type("upsample") + key("scale", 2) + key("mode", in_quotes("bilinear"))});
}

}  // namespace layerscope::pipeline
