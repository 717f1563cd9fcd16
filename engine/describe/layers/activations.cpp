#include "engine/describe/layers/activations.h"

#include "engine/describe/layers/catalog.h"

namespace layerscope::describe {
namespace {

struct ActivationKind {
  Activation defaults;
  std::string alpha_key;
  std::string beta_key;

  std::string keys() const { return alpha_key + ' ' + beta_key; }

  Activation read(const Fields& options) const {
    const Activation function{defaults.kind, static_cast<float>(options.number(alpha_key, defaults.alpha)),
                              static_cast<float>(options.number(beta_key, defaults.beta))};
    if (function.kind == Activation::Kind::Clamp && function.alpha > function.beta) refuse("\"min\" is above \"max\"");
    return function;
  }
};

const std::map<std::string, ActivationKind>& activation_kinds() {
  using enum Activation::Kind;
  constexpr float kEndless = std::numeric_limits<float>::infinity();
  static const std::map<std::string, ActivationKind> kinds{
      {"relu", {Activation::relu()}},
      {"relu6", {Activation::relu6()}},
      {"clip", {{Clamp, -kEndless, kEndless}, "min", "max"}},
      {"hard_tanh", {{Clamp, -1, 1}}},
      {"leaky_relu", {{LeakyRelu, 0.01F}, "slope"}},
      {"hard_sigmoid", {{HardSigmoid, 1.0F / 6, 0.5F}, "slope", "offset"}},
      {"hard_swish", {{HardSwish}}},
      {"sigmoid", {{Sigmoid}}},
      {"tanh", {{Tanh}}},
      {"silu", {{Silu}}},
      {"gelu", {{Gelu}}},
      {"gelu_tanh", {{GeluTanh}}},
      {"elu", {{Elu, 1}, "alpha"}},
      {"softplus", {{Softplus}}},
      {"erf", {{Erf}}},
      {"exp", {{Exp}}},
      {"log", {{Log}}},
      {"sqrt", {{Sqrt}}},
      {"reciprocal", {{Reciprocal}}},
      {"abs", {{Abs}}},
      {"sign", {{Sign}}},
      {"floor", {{Floor}}},
      {"ceil", {{Ceil}}},
      {"round", {{Round}}},
      {"not", {{Not}}},
  };
  return kinds;
}

ValueId build_prelu(const LayerBuilder& layer) {
  const int axis = layer.axis("axis", 1);
  Shape along_axis(layer.shape().size(), 1);
  along_axis[axis] = layer.shape()[axis];
  const ValueId slopes =
      layer.graph().add_constant({along_axis, layer.vector("weight", "weight", along_axis[axis], 0.25F)});
  return layer.add("prelu", op::Elementwise{op::Elementwise::Kind::PRelu}, {layer.input(), slopes});
}

}  // namespace

NamedActivation read_activation(const Json& given) {
  const Json object = given.is_string() ? Json{{"type", given}} : given;
  const Fields options(object, "an activation");
  const std::string name = lower_case(options.text("type"));
  if (name == "none") return {name, {}};
  const auto found = activation_kinds().find(name);
  if (found == activation_kinds().end()) {
    refuse("unknown activation \"", name, "\"; there are none, ", listed(keys_of(activation_kinds())));
  }
  options.allow_only("type " + found->second.keys());
  return {name, found->second.read(options)};
}

void add_activation_layers(LayerKinds& kinds) {
  for (const auto& entry : activation_kinds()) {
    kinds[entry.first] = {entry.second.keys(), [&entry](const LayerBuilder& layer) {
                            return layer.add(entry.first, op::Activate{entry.second.read(layer)});
                          }};
  }
  kinds["prelu"] = {"weight axis", build_prelu};
}

}  // namespace layerscope::describe
