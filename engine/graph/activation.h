#pragma once

#include <limits>

namespace layerscope {

/// A function of one number. The kinds are in the order of the plugin interface's ls_activation_kind.
struct Activation {
  enum class Kind {
    None,
    Clamp,        ///< to [alpha, beta]: ReLU, ReLU6, Clip
    LeakyRelu,    ///< slope alpha below zero
    HardSigmoid,  ///< alpha·x + beta, clamped to [0, 1]
    HardSwish,    ///< x · (x/6 + 1/2, clamped to [0, 1])
    Sigmoid,
    Tanh,
    Silu,
    Gelu,
    GeluTanh,
    Elu,  ///< alpha·(exp(x) − 1) below zero
    Softplus,
    Erf,
    Exp,
    Log,
    Sqrt,
    Reciprocal,
    Abs,
    Sign,  ///< −1, 0 or +1
    Floor,
    Ceil,
    Round,  ///< ties to even
    Not,    ///< 1 where x ≤ 0, else 0
    Snap,   ///< to the nearest multiple of alpha within ±beta; emulates integers of 17 to 32 bits
  };

  Kind kind = Kind::None;
  float alpha = 0;
  float beta = 0;

  static Activation relu() { return {Kind::Clamp, 0, std::numeric_limits<float>::infinity()}; }
  static Activation relu6() { return {Kind::Clamp, 0, 6}; }

  bool operator==(const Activation&) const = default;
};

}  // namespace layerscope
